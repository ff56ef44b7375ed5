#pragma once

#include <vector>

#include "analyzer/explain/source.hpp"
#include "analyzer/kernel/kernel_plan.hpp"
#include "ir/core/function.hpp"
#include "support/result.hpp"

namespace craton::analyzer {

// Limits on one nest.
inline constexpr size_t kMaxAccesses = 1024;
inline constexpr size_t kMaxArrays = 96;
inline constexpr size_t kMaxScalars = 256;

// The cause given for a loop that has no effect.
inline constexpr char kHasNoResult[] = "the loop writes no array and computes no reduction";

// The ways to run a loop in parallel, best first. `loop` comes from extract_loop, in a method that passed the rules.
Result<std::vector<KernelPlan>, Rejected> plan_nest(const Source& source, ir::Function loop, uint32_t header_bci,
                                                    const Hints& hints);

}  // namespace craton::analyzer
