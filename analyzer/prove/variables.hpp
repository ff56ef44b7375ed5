#pragma once

#include <map>
#include <vector>

#include "analyzer/prove/reduction.hpp"
#include "analyzer/prove/selection.hpp"
#include "support/result.hpp"

namespace craton::analyzer {

// Whatever one iteration of the root hands to the next, or to the code after the loop, is a phi of its header.
struct Variables {
  std::vector<ir::Induction> inductions;  // Their steps are host values.
  std::vector<ir::ValueId> derived;       // Never read, and always set to a function of inductions and host values.
  std::vector<ReductionChain> reductions;
  std::vector<SelectionChain> selections;
  std::map<ir::ValueId, uint32_t> slots;  // By phi.
};

// A phi that is none of those.
struct Carried {
  ir::ValueId phi;
  uint32_t slot;
};

// The slots of all, and of the rest only the inductions.
Variables find_inductions(const LoopNest& nest);

Result<Variables, Carried> classify_variables(const LoopNest& nest);

}  // namespace craton::analyzer
