#include "offload-cache/explain/class_path_world.hpp"

#include <algorithm>

#include "classfile/descriptor.hpp"
#include "classfile/names.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/verifier/verifier.hpp"

namespace craton::offload {
namespace {

using analyzer::ClassId;
using classfile::ClassFile;

// Of supertypes, which are loaded by recursion.
constexpr int kMaxDepth = 512;

// The verifier lets any object pass for an interface.
class NothingButInterfaces final : public vm::ClassHierarchy {
 public:
  NothingButInterfaces() { any_.access = classfile::kInterface; }
  std::vector<Ancestor> ancestors(std::string_view /*name*/) override { return {{&any_, nullptr}}; }

 private:
  ClassFile any_;
};

template <typename Info>
const Info* declared(const std::vector<Info>& members, std::string_view name, std::string_view descriptor) {
  const auto found = std::ranges::find_if(
      members, [&](const Info& each) { return each.name == name && each.descriptor == descriptor; });
  return found != members.end() ? &*found : nullptr;
}

bool is_interface(const ClassFile* file) { return file != nullptr && (file->access & classfile::kInterface) != 0; }

// Parses a class that nobody has vouched for, and verifies its code as far as that needs no other class.
Result<std::unique_ptr<ClassFile>> read_untrusted_class(std::vector<uint8_t> bytes, std::string_view name) {
  auto file = classfile::parse_class(
      std::move(bytes),
      {.name = name, .newest_major_version = vm::jdk::newest_class_version(), .enable_preview = true});
  if (!file) {
    const uint16_t newer = file.error().newer_version;
    return Error{newer != 0 ? vm::jdk::advice_on_class_version(newer) : file.error().message};
  }
  NothingButInterfaces hierarchy;
  if (const auto verified = vm::verify_class(**file, (*file)->name, hierarchy); !verified) {
    return Error{verified.error().message};
  }
  return *std::move(file);
}

}  // namespace

ClassPathWorld::Class& ClassPathWorld::of(ClassId klass) { return *reinterpret_cast<Class*>(klass); }

Result<ClassId> ClassPathWorld::load(std::string_view name) {
  const auto [place, is_new] = classes_.try_emplace(std::string(name));
  Class& klass = place->second;
  if (is_new) {
    klass.name = name;
    if (const Result<void> found = read(klass); found) {
      inherit(klass);
    } else {
      klass.failure = found.error();
    }
  }
  if (klass.failure) return *klass.failure;
  return static_cast<ClassId>(reinterpret_cast<uintptr_t>(&klass));
}

Result<void> ClassPathWorld::read(Class& klass) {
  const std::string_view name = klass.name;
  if (name.starts_with('[')) {
    klass.is_jdk = name.size() == 2;
    if (klass.is_jdk) return {};
    klass.component = find_class(ClassId::None, name.substr(1));
    if (klass.component == ClassId::None) return Error{"its element type is missing"};
    klass.is_jdk = is_jdk(klass.component);
    return {};
  }
  const std::string module(vm::jdk::image_module_of(classfile::package_of(name)));
  if (auto bytes = module.empty() ? std::nullopt : vm::jdk::read_image_class(module, name)) {
    auto file = classfile::parse_class(*std::move(bytes), {.name = name, .trusted = true});
    if (!file) return Error{file.error().message};
    klass.file = *std::move(file);
    klass.is_jdk = true;
    return {};
  }
  std::optional<classfile::FoundClass> found = CRATON_TRY_VALUE(path_.find(name));
  if (!found) return Error{"it is not on the class path"};
  klass.file = CRATON_TRY_VALUE(read_untrusted_class(std::move(found->bytes), name));
  if (klass.file->name == name) return {};
  return Error{"it holds " + classfile::binary_name(klass.file->name) + "; name the folder at the root of its package"};
}

void ClassPathWorld::inherit(Class& klass) {
  std::vector<std::string_view> parents = {classfile::kObjectName, "java/lang/Cloneable", "java/io/Serializable"};
  if (klass.file != nullptr) {
    parents = klass.file->interfaces;
    if (!klass.file->super_name.empty()) parents.insert(parents.begin(), klass.file->super_name);
  }
  std::vector<ClassId> supertypes = {static_cast<ClassId>(reinterpret_cast<uintptr_t>(&klass))};
  ++depth_;
  for (const std::string_view name : parents) {
    const ClassId parent = depth_ < kMaxDepth ? find_class(ClassId::None, name) : ClassId::None;
    klass.is_complete &= parent != ClassId::None;
    if (parent == ClassId::None) continue;
    for (const ClassId inherited : of(parent).supertypes) {
      if (is_interface(file_of(inherited))) std::erase(supertypes, inherited);
      if (std::ranges::count(supertypes, inherited) == 0) supertypes.push_back(inherited);
    }
  }
  --depth_;
  klass.supertypes = std::move(supertypes);
}

ClassId ClassPathWorld::find_named(ClassId /*from*/, std::string_view name) {
  const Result<ClassId> klass = load(name);
  return klass && of(*klass).is_complete && !of(*klass).supertypes.empty() ? *klass : ClassId::None;
}

ClassId ClassPathWorld::resolve_class(const ir::Method& from, uint16_t index) {
  const std::string_view name = source_of(from).pool.class_name(index);
  return name == of(from.holder).name ? from.holder : find_class(from.holder, name);
}

template <typename Member, typename Info>
std::optional<Member> ClassPathWorld::resolve(const ir::Method& from, uint16_t index,
                                              std::vector<Info> ClassFile::* members) {
  const classfile::MemberRef member = source_of(from).pool.member(index);
  const ClassId named = resolve_class(from, member.class_index);
  if (named == ClassId::None) return std::nullopt;
  for (const ClassId holder : of(named).supertypes) {
    if (file_of(holder) == nullptr) continue;
    if (const Info* info = declared(file_of(holder)->*members, member.name, member.descriptor)) return {{holder, info}};
  }
  return std::nullopt;
}

std::optional<analyzer::Field> ClassPathWorld::resolve_field(const ir::Method& from, uint16_t index) {
  return resolve<analyzer::Field>(from, index, &ClassFile::fields);
}

std::optional<analyzer::Method> ClassPathWorld::resolve_method(const ir::Method& from, uint16_t index) {
  return resolve<analyzer::Method>(from, index, &ClassFile::methods);
}

std::optional<analyzer::Method> ClassPathWorld::select(ClassId receiver, const analyzer::Method& resolved) {
  if (resolved.is(classfile::kPrivate)) return resolved;
  for (const ClassId holder : of(receiver).supertypes) {
    if (file_of(holder) == nullptr) continue;
    const analyzer::Method found = {holder,
                                    declared(file_of(holder)->methods, resolved.info->name, resolved.info->descriptor)};
    if (found.info == nullptr || found.is(classfile::kStatic | classfile::kPrivate)) continue;
    if (!found.is(classfile::kAbstract)) return found;
    if (!is_interface(file_of(holder))) break;
  }
  return std::nullopt;
}

ClassId ClassPathWorld::superclass_of(ClassId klass) {
  const ClassFile* const file = file_of(klass);
  if (file != nullptr && file->super_name.empty()) return ClassId::None;
  return find_class(klass, file != nullptr ? file->super_name : classfile::kObjectName);
}

std::vector<ClassId> ClassPathWorld::interfaces_of(ClassId klass) {
  std::vector<ClassId> interfaces = of(klass).supertypes;
  std::erase_if(interfaces, [&](ClassId each) { return each == klass || !is_interface(file_of(each)); });
  return interfaces;
}

ClassId ClassPathWorld::array_of(ClassId component) {
  const std::string& name = of(component).name;
  return find_named(component, name.starts_with('[') ? "[" + name : "[L" + name + ";");
}

bool ClassPathWorld::is_subtype(ClassId klass, ClassId of) {
  if (component_of(klass) != ClassId::None && component_of(of) != ClassId::None) {
    return is_subtype(component_of(klass), component_of(of));
  }
  return std::ranges::count(ClassPathWorld::of(klass).supertypes, of) > 0;
}

}  // namespace craton::offload
