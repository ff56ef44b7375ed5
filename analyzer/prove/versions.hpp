#pragma once

#include <span>
#include <vector>

#include "analyzer/prove/loop_nest.hpp"

namespace craton::analyzer {

// The operands that a Phi, a Select, a Min or a Max chooses from.
std::span<const ir::ValueId> arms_of(const ir::Inst& inst);

// The values that a variable of the root may still have from the start of an iteration: its phi, and each choice that
// can pick one of them. Any other arm of such a choice is an assignment.
struct Versions {
  // Min and Max are choices only `with_extremes`, and only of integers.
  Versions(const LoopNest& nest, ir::ValueId phi, bool with_extremes = false);

  bool contains(ir::ValueId value) const { return value < members.size() && members[value]; }

  std::vector<bool> members;
  std::vector<ir::ValueId> values;   // The same, with the phi first.
  std::vector<ir::ValueId> readers;  // Whatever else uses one.
};

}  // namespace craton::analyzer
