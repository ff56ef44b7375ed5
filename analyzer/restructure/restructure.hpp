#pragma once

#include <vector>

#include "analyzer/plan/planner.hpp"

namespace craton::analyzer {

// The ways to run a loop in parallel, best first. Under AUTO the first may be a sequence of kernels that the nest has
// been restructured into, or a wavefront; the others are those of `plan_as_written`.
Result<std::vector<KernelPlan>, Rejected> plan_nest(const Source& source, ir::Function loop, uint32_t header_bci,
                                                    const Hints& hints);

}  // namespace craton::analyzer
