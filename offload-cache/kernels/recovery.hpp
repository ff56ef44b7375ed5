#pragma once

#include <functional>

#include "analyzer/bind/binding.hpp"
#include "offload-cache/kernels/progress.hpp"

namespace craton::offload {

// One launch, which is all or nothing. If it stops short it has changed no Java array, and its `outer_trips` are the
// iterations that would have finished.
using TryLaunch = std::function<Progress(const analyzer::Binding& binding)>;

// Makes every iteration of a binding, or those before the first that leaves the loop or needs the CPU.
Progress run_up_to_fault(const analyzer::KernelPlan& plan, const analyzer::Frame& frame, analyzer::Binding binding,
                         const TryLaunch& launch);

}  // namespace craton::offload
