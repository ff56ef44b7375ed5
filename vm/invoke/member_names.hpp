#pragma once

#include "vm/runtime/class.hpp"

namespace craton::vm {

// Makes a java.lang.invoke.MemberName stand for a method: its class and flags, and the VM's record.
// MethodHandleNatives.expand fills in the name and the type when Java asks.
void bind_member_name(Object* member_name, Method& method);
inline Method& method_of_member_name(Object* member_name) {
  return *static_cast<Method*>(member_name->native_record<Member>());
}

// A MethodType for a descriptor, whose classes are loaded as `from` sees them.
Object* method_type_for(Thread& thread, Class& from, std::string_view descriptor);

// The natives of MethodHandleNatives.
void register_method_handle_builtins();

}  // namespace craton::vm
