#pragma once

#include <memory>

#include "offload-cache/dispatch/nest_entry.hpp"
#include "offload-cache/verify/reference_run.hpp"

namespace craton::offload {

struct Executed {
  Progress progress;
  double kernel_nanos = 0;
  // Under --gpu-verify the launch is a dry run. The frame and the heap are then as they were, and this must follow.
  std::unique_ptr<ReferenceRun> reference_run = {};
};

// Launches a subrange on its target, with the gather and scatter of its columns, and advances the frame.
Executed execute(const NestEntry& entry, const Subrange& range);

}  // namespace craton::offload
