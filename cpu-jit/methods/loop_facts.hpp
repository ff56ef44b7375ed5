#pragma once

#include "cpu-jit/methods/facts.hpp"
#include "ir/core/loops.hpp"

namespace craton::jit {

// In a function that starts at an inner loop, the loops around it come back to that loop's header as its own latches
// do, and hide its counter. Gives them a header of their own in front, and returns that; kNoBlock if there is no need.
ir::BlockId separate_outer_loops(ir::Function& fn);

Body::LoopFacts study_loop(const ir::Function& fn, const ir::Dominators& dominators, const ir::Loops& loops,
                           ir::LoopId id);

}  // namespace craton::jit
