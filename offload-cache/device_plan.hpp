#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "analyzer/binding.hpp"
#include "offload-cache/compiled_kernel.hpp"
#include "offload-cache/gpu.hpp"
#include "offload-cache/launch.hpp"
#include "offload-cache/method_record.hpp"
#include "offload-cache/output_files.hpp"
#include "offload-cache/progress.hpp"

namespace craton::offload {

// Runs one plan on the GPU. Safe from any thread; it may wait, so a Java thread must be in a SafeRegion.
class DevicePlan {
 public:
  DevicePlan(Gpu& gpu, const OutputFiles& files, MethodRecord& method, const analyzer::KernelPlan& plan)
      : gpu_(gpu), files_(files), method_(method), plan_(plan) {}

  // Compiles it, unless that has been done. Null after a failure, which has been reported.
  CompiledKernel* kernel();

  // Makes every iteration, or those before the first that would throw; or none, if the device fails.
  Progress run(const analyzer::Frame& frame, analyzer::Binding binding);

 private:
  Result<std::unique_ptr<CompiledKernel>> compile();
  std::optional<LaunchOutcome> launch_patiently(CompiledKernel& kernel, const analyzer::Binding& binding);

  Gpu& gpu_;
  const OutputFiles& files_;
  MethodRecord& method_;
  const analyzer::KernelPlan& plan_;

  std::mutex compile_mutex_;
  std::unique_ptr<CompiledKernel> kernel_;
  int failed_compiles_ = 0;
};

}  // namespace craton::offload
