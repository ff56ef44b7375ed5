#pragma once

#include <optional>
#include <vector>

#include "analyzer/prove/loop_nest.hpp"
#include "analyzer/prove/versions.hpp"

namespace craton::analyzer {

// Variables that are assigned together, and on which nothing else in the loop depends. Any part of the iterations can
// run by itself, in order, and the parts be merged afterwards: see Selection.
struct SelectionChain {
  std::vector<ir::ValueId> phis;  // The leader, and then its companions.
  Versions leader;
  // None for a last value. Otherwise they are assigned only where `candidate <condition> the best so far`.
  std::optional<ir::Condition> condition = {};
  // kNoValue if the leader is the best so far. Otherwise the leader says where that is, as `at` does in
  // `if (v[i] > v[at]) at = i`, and this is the one candidate.
  ir::ValueId candidate = ir::kNoValue;
};

// A variable that the loop assigns, always or under any condition, and never reads.
std::optional<SelectionChain> find_last_value(const LoopNest& nest, ir::ValueId phi);

// A variable that the loop reads only to see whether it has found something better. Its companions are whichever other
// variables depend on the answer.
std::optional<SelectionChain> find_extreme(const LoopNest& nest, ir::ValueId phi);

}  // namespace craton::analyzer
