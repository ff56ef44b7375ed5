#pragma once

#include "offload-cache/gpu/compiled_kernel.hpp"
#include "offload-cache/policy/rates.hpp"
#include "offload-cache/policy/work_estimate.hpp"

// A device that drives a display ends a kernel after about two seconds, and is then lost to the process. So there a
// launch is sized by the most that it could take, not by what it will probably take.
namespace craton::offload {

// The most that a point can do. If a loop of the plan is unbounded, the kernel must be one whose points give up when
// their patience ends.
Work most_work_per_point(const WorkEstimate& work, const ptx::Kernel& kernel, uint64_t patience,
                         const analyzer::Binding& binding);

// How many of the grid's outer iterations one launch may make; 0 if even one could take too long.
int64_t trips_within_watchdog(const Rates& rates, const Work& per_point, const analyzer::Grid& grid);

}  // namespace craton::offload
