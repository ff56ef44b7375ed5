#pragma once

#include "vm/runtime/class.hpp"

namespace craton::vm {

// The wrapper for a primitive value, through valueOf; a reference is returned as it is.
Object* box(Thread& thread, Type type, Slot value);

// The primitive type that an object wraps, or Reference; and the value inside.
Type boxed_type(Object* object);
Slot unbox(Object* box);

}  // namespace craton::vm
