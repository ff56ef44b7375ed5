#pragma once

#include <vector>

#include "analyzer/grid.hpp"
#include "analyzer/host_plan.hpp"
#include "analyzer/kernel_plan.hpp"
#include "analyzer/loop_nest.hpp"
#include "analyzer/reduction.hpp"

namespace craton::analyzer {

// What the planner has decided, in the nest's values.
struct BodySpec {
  const std::vector<GridLoop>& grid;
  const std::vector<ReductionChain>& reductions;
  const std::vector<ir::ValueId>& arrays;
  std::vector<ir::ValueId> dropped_checks;
};

// Cuts the nest down to one point of the grid. Reads plan.may_alias. Fills in plan.body, plan.scalars and
// plan.may_fault, and the host's code for the scalars.
void build_kernel_body(const LoopNest& nest, const BodySpec& spec, KernelPlan& plan, HostPlan& host);

}  // namespace craton::analyzer
