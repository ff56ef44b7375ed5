#pragma once

#include "loops/polled_loop.hpp"

namespace craton::ir {

// Makes a counted loop's checks once, ahead of it: those that do not change, and both ends of each index that is affine
// in the counter. If one fails, nothing is thrown early: the interpreter takes the loop from its start. An access that
// only some iterations make keeps its check, unless another covers it. Needs canonical loops.
void predicate_loops(Function& fn, std::span<const LoopProfile> profiles);

}  // namespace craton::ir
