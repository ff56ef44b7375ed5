#include "cpu-jit/methods/front/facts.hpp"

#include <algorithm>

#include "classfile/annotations.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"

namespace craton::jit {

vm::Class* bound_for(const vm::Class& from, std::string_view descriptor) {
  if (descriptor[0] == '[') {
    const std::string_view element = descriptor.substr(1);
    const vm::Class* component =
        element.size() == 1 ? &vm::primitive_class(classfile::type_of(element)) : bound_for(from, element);
    return component != nullptr ? component->array_class.load() : nullptr;
  }
  if (descriptor[0] != 'L') return nullptr;
  const std::string_view name = descriptor.substr(1, descriptor.size() - 2);
  vm::Class* klass = (name.starts_with("java/") ? vm::Loader::boot() : *from.loader).find_loaded(name);
  const bool is_own_name = from.is_hidden && name == from.file->name;
  return klass != nullptr && !klass->is_interface() && !is_own_name ? klass : nullptr;
}

bool has_no_subtypes(const vm::Class& klass) {
  return klass.is_array() ? has_no_subtypes(*klass.component) : klass.is(classfile::kFinal);
}

bool has_vm_annotation(const vm::Member& member, const classfile::Attributes& attributes, std::string_view name) {
  if (!member.holder->loader->is_boot()) return false;
  const auto annotations = classfile::read_annotations(member.holder->pool(), attributes);
  const std::string descriptor = std::string("Ljdk/internal/vm/annotation/").append(name).append(";");
  return annotations && std::ranges::count(*annotations, descriptor, &classfile::Annotation::descriptor) > 0;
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
