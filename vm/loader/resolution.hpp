#pragma once

#include <cstdint>
#include <string_view>

#include "vm/runtime/class.hpp"

// Symbolic references (JVMS 5.4.3) and access control (5.4.4).
namespace craton::vm {

// Object's constructor does nothing, so a call of it is never linked.
inline bool is_object_constructor(const classfile::MemberRef& method) {
  return method.name == "<init>" && method.descriptor == "()V" && method.class_name == "java/lang/Object";
}

// Lookup alone, through supertypes: null if there is no such member.
Field* lookup_field(Class& klass, std::string_view name, std::string_view descriptor);
Method* lookup_method(Class& klass, std::string_view name, std::string_view descriptor);

// Lookup with its linkage errors. A null `accessor` skips access checks and loader constraints.
Field& resolve_field(Thread& thread, Class* accessor, Class& klass, std::string_view name, std::string_view descriptor);
Method& resolve_method(Thread& thread, Class* accessor, Class& klass, std::string_view name,
                       std::string_view descriptor);

// Entries of `from`'s constant pool. Each is resolved once; a failure is remembered, and thrown again.
Class& resolve_class(Thread& thread, Edition& from, uint16_t index);
Field& resolve_field(Thread& thread, Edition& from, uint16_t index);
Method& resolve_method(Thread& thread, Edition& from, uint16_t index);
// The same entries, if they have been resolved; otherwise null.
Class* resolved_class(const Edition& from, uint16_t index);
Field* resolved_field(const Edition& from, uint16_t index);
Method* resolved_method(const Edition& from, uint16_t index);
// Anything that ldc can load.
Slot resolve_constant(Thread& thread, Edition& from, uint16_t index);

// The type of what resolve_constant returns.
Type type_of_constant(const classfile::ConstantPool& pool, uint16_t index);
// For a handler of JavaThrow: takes a LinkageError and has `from` keep it. Anything else may pass, and is thrown on.
Object* remember_linkage_error(Thread& thread, const Class& from);
// These throw IncompatibleClassChangeError if a method reference has the wrong kind of class, or of method.
void check_kind_of_holder(Thread& thread, const Class& klass, bool expects_interface);
void check_kind_of_method(Thread& thread, const Method& method, classfile::ReferenceKind call);

// The method that invokespecial runs from `caller`, for a reference to `named` that resolved to `resolved`.
Method& select_special(Thread& thread, Class& caller, Class& named, Method& resolved);

// Never fails: a class whose claim does not hold is its own host.
Class& nest_host_of(Thread& thread, Class& klass);
bool same_runtime_package(const Class& first, const Class& second);
// These throw IllegalAccessError. `named` is the class that the reference to the member names.
void check_class_access(Thread& thread, Class& accessor, Class& target);
void check_member_access(Thread& thread, Class& accessor, Class& named, const Member& member);

[[noreturn]] void throw_class_cast(Thread& thread, Class& from, Class& to);

}  // namespace craton::vm
