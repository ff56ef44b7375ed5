#pragma once

#include <optional>

#include "analyzer/prove/loop_nest.hpp"

namespace craton::analyzer {

// For a variable that the loop only compares with a constant, where one outcome ends the loop or keeps the variable
// from changing again: the `found` of `while (i < n && !found)`, or the `first` of `if (first < 0 && p) first = i`.
// Returns the loop with that variable as an invariant, and a check that leaves to the CPU the iteration that changes
// it.
std::optional<ir::Function> speculate_invariant(const LoopNest& nest, ir::ValueId phi);

}  // namespace craton::analyzer
