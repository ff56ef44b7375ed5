#include "cpu-jit/methods/front/facts.hpp"

#include "classfile/annotations.hpp"
#include "cpu-jit/methods/front/linked_world.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"

namespace craton::jit {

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

bool has_vm_annotation(const vm::Member& member, const classfile::Attributes& attributes, std::string_view name) {
  if (!member.holder->loader->is_boot()) return false;
  const std::string descriptor = std::string("Ljdk/internal/vm/annotation/").append(name).append(";");
  return classfile::find_annotation(member.holder->pool(), attributes, descriptor).has_value();
}

bool is_stable(const vm::Field& field) { return has_vm_annotation(field, field.info().attributes, "Stable"); }

bool is_settled(const vm::Field& field) {
  const vm::Class& holder = *field.holder;
  if (!field.is(classfile::kFinal)) return is_stable(field);
  const bool is_boot = holder.loader->is_boot();
  if (field.is_static()) {
    // Before Java 9, any method of the class could write a final field.
    return holder.is_initialized() && holder.file->major_version >= classfile::kJava9 &&
           !(is_boot && holder.name == "java/lang/System");
  }
  if (is_boot && holder.name == "java/lang/invoke/CallSite") return false;  // The VM writes its final target.
  // Reflection can change the final fields of other classes.
  return field.is_trusted_final() || (is_boot && (holder.name.starts_with("java/lang/") ||
                                                  holder.name.starts_with("java/util/concurrent/atomic/")));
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
