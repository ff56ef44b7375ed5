#pragma once

#include <vector>

#include "analyzer/kernel/host_plan.hpp"
#include "analyzer/kernel/kernel_plan.hpp"
#include "analyzer/prove/grid.hpp"

namespace craton::analyzer {

// Turns each loop of the grid into the one iteration of it that a point runs, and each early exit into a check.
// The root's variables become the plan's reductions and selections. `fn` is a copy of the nest's, with the same ids.
void map_to_grid(const LoopNest& nest, const std::vector<GridLoop>& grid, const Variables& variables, ir::Function& fn,
                 KernelPlan& plan, HostPlan& host);

}  // namespace craton::analyzer
