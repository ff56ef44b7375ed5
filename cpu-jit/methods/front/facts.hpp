#pragma once

#include "vm/runtime/class.hpp"

// What the compiler can learn of classes and methods without loading or running anything.
namespace craton::jit {

// The class that a descriptor names for `from`, if that is loaded and the verifier holds values to it.
vm::Class* bound_for(const vm::Class& from, std::string_view descriptor);
bool has_no_subtypes(const vm::Class& klass);

// Whether a member of the JDK has that annotation of jdk.internal.vm.annotation.
bool has_vm_annotation(const vm::Method& method, std::string_view name);

// Whether a value of the field, other than the default, is its last.
bool is_stable(const vm::Field& field);
bool is_settled(const vm::Field& field);
// It is final, but the VM writes it, through vm::change_fact of its call site.
bool is_call_site_target(const vm::Field& field);

// The method that a call runs on that class, if that is known already.
vm::Method* known_target(vm::Class& receiver, vm::Method& resolved);

// Methods whose frames the VM looks into, and that must therefore stay in the interpreter.
bool must_be_interpreted(const vm::Method& method);

}  // namespace craton::jit
