#pragma once

#include <optional>

#include "analyzer/binding.hpp"
#include "offload-cache/device_kernels.hpp"
#include "offload-cache/launch.hpp"
#include "offload-cache/progress.hpp"

namespace craton::offload {

// Runs one plan on the GPU. Safe from any thread; it may wait, so a Java thread must be in a SafeRegion.
class DevicePlan {
 public:
  DevicePlan(Gpu& gpu, const OutputFiles& files, MethodRecord& method, const analyzer::KernelPlan& plan, bool is_forced)
      : gpu_(gpu), method_(method), plan_(plan), kernels_(gpu, files, method, plan, is_forced) {}

  DeviceKernels& kernels() { return kernels_; }

  // Makes every iteration, or those before the first that would throw; or none, if the device fails.
  Progress run(const analyzer::Frame& frame, analyzer::Binding binding);

 private:
  std::optional<LaunchOutcome> launch_patiently(CompiledKernel& kernel, const analyzer::Binding& binding);

  Gpu& gpu_;
  MethodRecord& method_;
  const analyzer::KernelPlan& plan_;
  DeviceKernels kernels_;
};

}  // namespace craton::offload
