#pragma once

#include "vm/runtime/class.hpp"

// The conversions that reflection applies to arguments and array elements (JLS 5.1.2 and 5.1.8). Both throw
// IllegalArgumentException where there is none.
namespace craton::vm::jdk {

Slot widen(Thread& thread, Slot value, Type from, Type to);
Slot unbox_as(Thread& thread, Object* box, Type to);

}  // namespace craton::vm::jdk
