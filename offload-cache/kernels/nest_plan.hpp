#pragma once

#include "offload-cache/observe/method_record.hpp"
#include "offload-cache/observe/statistics.hpp"
#include "offload-cache/policy/work_estimate.hpp"

namespace craton::offload {

// One of a nest's plans, and where its runs are accounted. It outlives the kernels of every target.
struct NestPlan {
  MethodRecord& method;
  NestStats& stats;
  const analyzer::KernelPlan& plan;
  const WorkEstimate work{plan};
};

}  // namespace craton::offload
