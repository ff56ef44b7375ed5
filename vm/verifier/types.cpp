#include "vm/verifier/types.hpp"

#include <algorithm>
#include <optional>

#include "classfile/descriptor.hpp"
#include "classfile/names.hpp"

namespace craton::vm::verifier {
namespace {

using classfile::ClassFile;
using classfile::MemberRef;
using Ancestor = ClassHierarchy::Ancestor;

bool is_implemented_by_arrays(std::string_view name) {
  return name == "java/lang/Cloneable" || name == "java/io/Serializable";
}

template <typename Member>
std::optional<uint16_t> flags_of(const std::vector<Member>& members, const MemberRef& wanted) {
  for (const Member& member : members) {
    if (member.name == wanted.name && member.descriptor == wanted.descriptor) return member.access;
  }
  return std::nullopt;
}

}  // namespace

Types::Types(const ClassFile& file, std::string_view own_name, ClassHierarchy* hierarchy, Budget& budget)
    : file_(file),
      hierarchy_(hierarchy),
      budget_(budget),
      class_entries_(file.pool.size()),
      self_(named(own_name)),
      object_(named(classfile::kObjectName)) {}

Slot Types::named(std::string_view name) {
  if (hierarchy_ == nullptr) return kNull;
  budget_.spend(name.size());
  const auto [found, added] = ids_.try_emplace(name, entries_.size());
  if (added) {
    budget_.keep(sizeof(Entry));  // Which also keeps the number of entries within a Slot's id.
    entries_.push_back({name, {}});
  }
  return {Slot::Kind::Object, found->second};
}

Slot Types::of_descriptor(std::string_view descriptor) {
  switch (descriptor[0]) {
    case '[': return named(descriptor);
    case 'L': return named(descriptor.substr(1, descriptor.size() - 2));
    case 'J': return kLong;
    case 'F': return kFloat;
    case 'D': return kDouble;
    default: return kInt;
  }
}

Slot Types::of_class_entry(uint16_t index) {
  Slot& type = class_entries_[index];
  if (type == kTop) {
    const std::string_view name = file_.pool.class_name(index);
    type = name == file_.name ? self_ : named(name);
  }
  return type;
}

Slot Types::array_of(Slot element) {
  if (element == kNull) return kNull;
  std::string array = is_array(element) ? fmt::format("[{}", name(element)) : fmt::format("[L{};", name(element));
  if (ids_.contains(array)) return named(array);
  budget_.keep(array.size());
  return named(array_names_.emplace_back(std::move(array)));
}

bool Types::is_array_of_references(Slot slot) const { return is_array(slot) && name(slot).size() > 2; }

std::string Types::describe(Slot slot) const {
  switch (slot.kind) {
    case Slot::Kind::Top: return "an unusable value";
    case Slot::Kind::Int: return "int";
    case Slot::Kind::Float: return "float";
    case Slot::Kind::Long: return "long";
    case Slot::Kind::Double: return "double";
    case Slot::Kind::SecondHalf: return "half of a long or double";
    case Slot::Kind::ReturnAddress: return "a return address";
    case Slot::Kind::UninitializedThis: return "uninitialized this";
    case Slot::Kind::Uninitialized: return fmt::format("the uninitialized object from offset {}", +slot.id);
    case Slot::Kind::Null: return "null";
    case Slot::Kind::Object: break;
  }
  return is_array(slot) ? classfile::source_name(name(slot)) : classfile::binary_name(name(slot));
}

const Types::Ancestors& Types::ancestors(Slot type) {
  Entry& entry = entries_[type.id];
  if (entry.ancestors.empty()) entry.ancestors = hierarchy_->ancestors(entry.name);
  budget_.spend(entry.ancestors.size());
  return entry.ancestors;
}

bool Types::is_interface(Slot type) { return (ancestors(type).front().file->access & classfile::kInterface) != 0; }

bool Types::is_subclass(Slot from, Slot to) {
  const ClassFile* wanted = ancestors(to).front().file;
  return std::ranges::count(ancestors(from), wanted, &Ancestor::file) != 0;
}

// For two different types.
bool Types::is_subtype(Slot from, Slot to) {
  if (to.kind != Slot::Kind::Object || !from.is_initialized()) return false;
  if (from == kNull || to == object_) return true;
  if (is_array(to)) {
    return is_array_of_references(from) && is_array_of_references(to) &&
           is_assignable(element_of(from), element_of(to));
  }
  if (is_array(from)) {
    // Type inference has never told one interface from another.
    return is_interface(to) && (is_implemented_by_arrays(name(to)) || file_.major_version < classfile::kJava7);
  }
  return is_interface(to) || is_subclass(from, to);
}

Slot Types::merge(Slot a, Slot b) {
  if (a == b) return a;
  if (!a.is_initialized() || !b.is_initialized()) return kTop;
  if (a == kNull || b == kNull) return a == kNull ? b : a;
  if (is_array_of_references(a) && is_array_of_references(b)) return array_of(merge(element_of(a), element_of(b)));
  if (a == object_ || b == object_ || is_array(a) || is_array(b)) return object_;
  if (is_interface(a)) return object_;

  const Ancestors& first = ancestors(a);
  const Ancestors& second = ancestors(b);
  const auto parting = std::mismatch(first.rbegin(), first.rend(), second.rbegin(), second.rend(),
                                     [](const Ancestor& x, const Ancestor& y) { return x.file == y.file; });
  return parting.first == first.rbegin() ? object_ : named(parting.first.base()->file->name);
}

bool Types::may_access_on(Slot receiver, const MemberRef& member) {
  if (receiver == self_ || receiver == kNull) return true;
  const Slot owner = of_class_entry(member.class_index);
  if (!is_protected_elsewhere(owner, member)) return true;
  if (is_array(receiver)) return owner == object_ && member.name == "clone";  // Arrays make it public.
  // Inside an interface everything would pass for our own kind, but Object plainly is not.
  return receiver != object_ && is_subtype(receiver, self_);
}

bool Types::is_protected_elsewhere(Slot owner, const MemberRef& member) {
  const Ancestors& ours = ancestors(self_);
  auto is_owner = [&](const Ancestor& ancestor) { return ancestor.file->name == member.class_name; };
  if (std::none_of(ours.begin() + 1, ours.end(), is_owner) || !is_subclass(self_, owner)) return false;

  const bool method = member.descriptor[0] == '(';
  for (const auto& [holder, loader] : ancestors(owner)) {
    budget_.spend(method ? holder->methods.size() : holder->fields.size());
    const std::optional<uint16_t> flags = method ? flags_of(holder->methods, member) : flags_of(holder->fields, member);
    if (!flags) continue;
    const bool same_package =
        loader == ours.front().loader && classfile::package_of(holder->name) == classfile::package_of(file_.name);
    return (*flags & classfile::kProtected) != 0 && !same_package;
  }
  return false;
}

}  // namespace craton::vm::verifier
