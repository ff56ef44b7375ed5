#pragma once

#include <vector>

#include "vm/runtime/frames.hpp"

namespace craton::vm {

// Which locals of a frame that is running bytecode hold a reference however control has come to its instruction. No
// other local can be read as one, so what is left in it keeps nothing alive. A variable that is in scope does, used
// again or not: programs count on that in HotSpot's interpreter.
//
// Null if any local may hold one. The world is stopped.
const std::vector<bool>* reference_locals(const Frame& frame);

}  // namespace craton::vm
