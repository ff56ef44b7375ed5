#pragma once

#include "vm/runtime/class.hpp"

namespace craton::vm::jdk {

// Makes a java.lang.invoke.MemberName stand for a method: its class and flags, and the VM's record.
// MethodHandleNatives.expand fills in the name and the type when Java asks.
void bind_member_name(Object* member_name, Method& method);

}  // namespace craton::vm::jdk
