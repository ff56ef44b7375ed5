#include "vm/loader/redefinition.hpp"

#include <algorithm>

#include "classfile/bytecode.hpp"
#include "classfile/comparison.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/loader/class_builder.hpp"
#include "vm/loader/linking.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/runtime/compiler_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm {
namespace {

using classfile::ClassFile;
using classfile::MemberInfo;
using enum RedefinitionFault;

// Reflection drops what it has cached of a class when this changes.
constinit const KnownField<int32_t> kRedefinedCount{"java/lang/Class", "classRedefinedCount"};
constinit const KnownClass kLinkageError{"java/lang/LinkageError"};

std::atomic<uint32_t> redefinitions = 0;

bool is_same_member(const MemberInfo& first, const MemberInfo& second) {
  return first.name == second.name && first.descriptor == second.descriptor;
}

std::vector<std::string_view> sorted_names(const ClassFile& file, std::span<const uint16_t> classes) {
  std::vector<std::string_view> names;
  for (const uint16_t index : classes) names.push_back(index != 0 ? file.pool.class_name(index) : "");
  std::ranges::sort(names);
  return names;
}

bool has_same_attributes(const ClassFile& old, const ClassFile& file) {
  const auto same_classes = [&](std::span<const uint16_t> before, std::span<const uint16_t> after) {
    return sorted_names(old, before) == sorted_names(file, after);
  };
  const auto or_none = []<typename List>(const std::optional<List>& list) { return list.value_or(List()); };
  return same_classes({&old.nest_host, 1}, {&file.nest_host, 1}) && same_classes(old.nest_members, file.nest_members) &&
         same_classes(or_none(old.permitted_subclasses), or_none(file.permitted_subclasses)) &&
         old.record_components.has_value() == file.record_components.has_value() &&
         std::ranges::equal(or_none(old.record_components), or_none(file.record_components), is_same_member);
}

// It also puts the methods in their old order.
Result<void, RedefinitionFault> match(const ClassFile& old, ClassFile& file) {
  if (file.name != old.name) return OtherName;
  if (file.super_name != old.super_name || file.interfaces != old.interfaces) return OtherSupertypes;
  if (((file.access ^ old.access) & ~classfile::kSuper) != 0) return OtherClassModifiers;
  if (!has_same_attributes(old, file)) return OtherClassAttribute;
  const auto is_same_field = [](const MemberInfo& x, const MemberInfo& y) {
    return is_same_member(x, y) && x.access == y.access;
  };
  if (!std::ranges::equal(old.fields, file.fields, is_same_field)) return OtherFields;
  auto next = file.methods.begin();
  for (const MemberInfo& method : old.methods) {
    const auto found = std::find_if(next, file.methods.end(), std::bind_front(is_same_member, std::cref(method)));
    if (found == file.methods.end()) return file.methods.size() < old.methods.size() ? MethodDeleted : MethodAdded;
    if (found->access != method.access) return OtherMethodModifiers;
    std::iter_swap(next++, found);
  }
  if (next != file.methods.end()) return MethodAdded;
  return {};
}

bool has_same_code(const Method& first, const Method& second) {
  return classfile::has_same_code(first.file(), *first.info, second.file(), *second.info);
}

bool writes_static_final(const Method& method) {
  if (!method.info->code || method.name == "<clinit>") return false;
  return std::ranges::any_of(classfile::decode_all(method.info->code->bytecode), [&](const auto& instruction) {
    if (instruction.opcode != classfile::Opcode::Putstatic) return false;
    const classfile::MemberRef named = method.pool().member(instruction.index);
    const Field* const field = method.holder->declared_field(named.name, named.descriptor);
    return field != nullptr && field->is(classfile::kFinal);
  });
}

// Code everywhere has folded the class's constants, and left out the calls of Object's constructor.
bool breaks_what_cannot_be_undone(const Edition& edition) {
  const Class& klass = *edition.holder;
  if (rewrites_static_finals(edition) && !rewrites_static_finals(klass.first_edition)) return true;
  const Method* const constructor = klass.super == nullptr ? klass.declared_method("<init>") : nullptr;
  return constructor != nullptr && !has_same_code(*constructor, edition.methods[constructor->index]);
}

}  // namespace

bool is_modifiable(const Class& klass) {
  const bool switches_stacks = klass.name == "jdk/internal/vm/Continuation" && klass.loader->is_boot();
  return klass.file != nullptr && !klass.is_hidden && !klass.skips_checks && !switches_stacks;
}

void NewEdition::Delete::operator()(Edition* edition) const {
  delete[] edition->methods.data();
  delete edition;
}

Result<NewEdition, RedefinitionFault> NewEdition::make(Thread& thread, Class& klass, std::vector<uint8_t> bytes,
                                                       std::vector<uint8_t> untransformed) {
  auto file = classfile::parse_class(std::move(bytes), {.name = klass.name,
                                                        .newest_major_version = jdk::newest_class_version(),
                                                        .enable_preview = options().enable_preview});
  if (!file) return file.error().kind == classfile::FormatError::Kind::UnsupportedVersion ? TooNew : Malformed;
  CRATON_TRY(match(*klass.file, **file));

  NewEdition made;
  made.edition_.reset(new Edition);
  Edition& edition = *made.edition_;
  edition.holder = &klass;
  edition.file = *std::move(file);
  edition.untransformed = std::move(untransformed);
  build_edition(edition);
  try {
    link(thread, klass);
    verify(thread, edition);
  } catch (const JavaThrow&) {
    Object* const error = take_exception(thread);
    if (!is_instance(error, *kLinkageError)) throw_object(thread, error);
    return FailsVerification;
  }
  if (breaks_what_cannot_be_undone(edition)) return Unmodifiable;
  let_read_agents(thread, *klass.module);
  find_now(kRedefinedCount);
  return made;
}

void NewEdition::install(const std::function<void(const Method&)>& superseded) && {
  Class& klass = *edition_->holder;
  Edition* const latest = klass.latest_edition;
  if (edition_->file->bytes == latest->file->bytes && edition_->untransformed == latest->untransformed) return;
  Edition& edition = *edition_.release();
  edition.earlier = latest;
  klass.latest_edition = &edition;
  for (Method& declared : klass.methods) {
    const Method& old = declared.current();
    Method& method = edition.methods[declared.index];
    if (has_same_code(old, method) || find_builtin(declared) != nullptr) continue;
    method.vtable_index = declared.vtable_index;
    method.is_caller_sensitive = declared.is_caller_sensitive;
    method.is_hidden = declared.is_hidden;
    declared.replacement = &method;
    declared.entry = nullptr;
    ++redefinitions;
    if (options().compiler != nullptr) options().compiler->redefined(declared);
    superseded(old);
  }
  Loader::for_each_living_class([&](const Class& each) {
    if (each.is_subtype_of(klass)) kRedefinedCount.set(each.mirror, kRedefinedCount.get(each.mirror) + 1);
  });
}

uint32_t redefinition_count() { return redefinitions.load(std::memory_order_acquire); }

bool rewrites_static_finals(const Edition& edition) {
  return edition.file->major_version < classfile::kJava9 && std::ranges::any_of(edition.methods, writes_static_final);
}

}  // namespace craton::vm
