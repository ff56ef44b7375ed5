#include "cpu-jit/methods/front/facts.hpp"

#include <algorithm>

#include "classfile/annotations.hpp"
#include "classfile/bytecode.hpp"
#include "cpu-jit/methods/front/linked_world.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/redefinition.hpp"

namespace craton::jit {
namespace {

bool has_vm_annotation(const vm::Edition& edition, const classfile::Attributes& attributes, std::string_view name) {
  if (!edition.holder->loader->is_boot()) return false;
  const std::string descriptor = std::string("Ljdk/internal/vm/annotation/").append(name).append(";");
  return classfile::find_annotation(edition.pool(), attributes, descriptor).has_value();
}

// Only a field's own class may write it.
bool rewrites_static_finals(vm::Class& klass) {
  using enum vm::Class::Answer;
  if (klass.rewrites_static_finals == Unknown)
    klass.rewrites_static_finals = vm::rewrites_static_finals(klass.first_edition) ? Yes : No;
  return klass.rewrites_static_finals == Yes;
}

}  // namespace

vm::Class* bound_for(const vm::Class& from, std::string_view descriptor) {
  if (descriptor.size() == 1) return nullptr;
  const std::string_view bottom = descriptor.substr(descriptor.find_first_not_of('['));
  if (from.is_hidden && bottom.substr(1, bottom.size() - 2) == from.file->name) return nullptr;
  const ir::ClassId found =
      LinkedWorld().find_class(bottom.starts_with("Ljava/") ? ir::ClassId::None : id_of(from), descriptor);
  return found != ir::ClassId::None && !class_of(found).bottom_class().is_interface() ? &class_of(found) : nullptr;
}

bool has_no_subtypes(const vm::Class& klass) {
  return klass.is_array() ? has_no_subtypes(*klass.component) : klass.is(classfile::kFinal);
}

bool has_vm_annotation(const vm::Method& method, std::string_view name) {
  return has_vm_annotation(*method.edition, method.info->attributes, name);
}

bool is_stable(const vm::Field& field) {
  return has_vm_annotation(field.holder->first_edition, field.info().attributes, "Stable");
}

bool is_settled(const vm::Field& field) {
  vm::Class& holder = *field.holder;
  if (!field.is(classfile::kFinal)) return is_stable(field);
  const bool is_boot = holder.loader->is_boot();
  if (field.is_static()) {
    return holder.is_initialized() && !(is_boot && holder.name == "java/lang/System") &&
           !rewrites_static_finals(holder);
  }
  if (is_call_site_target(field)) return false;
  // Reflection can change the final fields of other classes.
  constexpr std::string_view kTrustedPackages[] = {"java/lang/", "java/util/concurrent/atomic/",
                                                   "jdk/internal/foreign/", "jdk/incubator/vector/"};
  const auto holds_it = [&](std::string_view package) { return holder.name.starts_with(package); };
  return field.is_trusted_final() || (is_boot && std::ranges::any_of(kTrustedPackages, holds_it));
}

bool is_call_site_target(const vm::Field& field) {
  return field.name == "target" && field.holder->name == "java/lang/invoke/CallSite";
}

vm::Method* known_target(vm::Class& receiver, vm::Method& resolved) {
  if (!receiver.is_subtype_of(*resolved.holder)) return nullptr;
  if (resolved.vtable_index >= 0) return receiver.vtable[resolved.vtable_index];
  return resolved.holder->is_interface() ? vm::remembered_selection(receiver, resolved) : &resolved;
}

bool must_be_interpreted(const vm::Method& method) {
  return method.name == "executePrivileged" && method.holder->name == "java/security/AccessController";
}

}  // namespace craton::jit
