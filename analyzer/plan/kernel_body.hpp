#pragma once

#include <vector>

#include "analyzer/explain/source.hpp"
#include "analyzer/kernel/host_plan.hpp"
#include "analyzer/kernel/kernel_plan.hpp"
#include "analyzer/prove/grid.hpp"
#include "analyzer/prove/indirect.hpp"
#include "analyzer/prove/loop_nest.hpp"
#include "analyzer/prove/variables.hpp"

namespace craton::analyzer {

// What the planner has decided, in the nest's values.
struct BodySpec {
  const std::vector<GridLoop>& grid;
  const Variables& variables;
  const std::vector<Histogram>& histograms;
  const std::vector<ir::ValueId>& arrays;
  std::vector<ir::ValueId> dropped_checks;
  std::vector<TableSlot> in_place = {};  // The tables that CPU cores had better not copy.
};

// Cuts the nest down to one point of the grid. Reads plan.may_alias and plan.arrays. Fills in the body and all that
// describes it: scalars, reductions, selections and faults, and the host's side of those.
void build_kernel_body(const LoopNest& nest, const BodySpec& spec, KernelPlan& plan, HostPlan& host);

}  // namespace craton::analyzer
