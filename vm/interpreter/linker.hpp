#pragma once

#include "vm/runtime/code.hpp"

namespace craton::vm {

// Resolves the Link instruction that the innermost frame stands at, fills in its constant, and returns the op to run
// in its place. The instruction becomes that op for good, unless something must be checked again the next time.
Op link_instruction(Thread& thread);

// The field, if all that the method does is return one of its own class's. A direct call of it is linked as a read.
const Field* field_returned_by(const Method& method);
// Undoes that for a method that has been redefined. The world is stopped.
void unlink_calls_of_getter(const Method& getter);

}  // namespace craton::vm
