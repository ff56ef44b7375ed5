#pragma once

#include "analyzer/bind/heap_plan.hpp"
#include "analyzer/explain/verdict.hpp"
#include "analyzer/hints/annotations.hpp"
#include "ir/inlining/body.hpp"
#include "support/result.hpp"

namespace craton::analyzer {

// A loop, with all that it calls, as plans over primitives and one-dimensional primitive arrays.
struct FlatNest {
  // Also after a rejection, which holds for any entry that meets the same expectations.
  HeapPlan heap_plan;
  // The plans' frame has a slot for each of the heap plan's inputs.
  Result<Nest, Rejected> nest;
};

// Partially evaluates a loop of `method`, whose IR is `body`, against the objects that `inspector` finds. Without a
// inspector it supposes the best of them, and the plans serve only to describe the nest.
FlatNest flatten(World& world, Inspector* inspector, const Method& method, const ir::Body& body, ir::LoopId loop,
                 const Hints& hints);

}  // namespace craton::analyzer
