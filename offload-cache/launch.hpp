#pragma once

#include <vector>

#include "analyzer/annotations.hpp"
#include "analyzer/binding.hpp"
#include "offload-cache/compiled_kernel.hpp"
#include "offload-cache/gpu.hpp"

namespace craton::offload {

struct LaunchRequest {
  const analyzer::KernelPlan& plan;
  const analyzer::Binding& binding;
  const CompiledKernel& kernel;
  analyzer::LaunchHints hints;
  uint64_t patience;
};

struct LaunchOutcome {
  ptx::FaultRecord fault;
  std::vector<ir::Bits> partials;  // One for each reduction.
  bool collided = false;           // Two stores to a scattered array met.
  double kernel_ms = 0;
};

// Uploads, runs the kernel, and waits. It is all or nothing: the Java arrays get the kernel's writes only if every
// point finished, none collided, and the last driver call has succeeded.
cuda::Result<LaunchOutcome> launch(Gpu& gpu, const LaunchRequest& request);

// What such a launch sends over the bus, in both directions.
int64_t bytes_moved(const analyzer::Binding& binding);

}  // namespace craton::offload
