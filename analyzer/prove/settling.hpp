#pragma once

#include <optional>

#include "analyzer/prove/loop_nest.hpp"

namespace craton::analyzer {

// A variable settles if the loop only compares it with a constant, and one outcome ends the loop or keeps it from
// changing again: the `found` of `while (i < n && !found)`, or the `first` of `if (first < 0 && p) first = i`.
// Returns the loop with that variable as an invariant, and a check that leaves to the CPU the iteration that changes
// it.
std::optional<ir::Function> hold_still(const LoopNest& nest, ir::ValueId phi);

}  // namespace craton::analyzer
