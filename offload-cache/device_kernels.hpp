#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "analyzer/binding.hpp"
#include "offload-cache/compiled_kernel.hpp"
#include "offload-cache/gpu.hpp"
#include "offload-cache/method_record.hpp"
#include "offload-cache/output_files.hpp"

namespace craton::offload {

// The kernels of one plan on the GPU, which live as long as it does. Safe from any thread.
class DeviceKernels {
 public:
  // Under --gpu-min-work `is_forced`: nothing then depends on timing, so nothing is compiled in the background.
  DeviceKernels(Gpu& gpu, const OutputFiles& files, MethodRecord& method, const analyzer::KernelPlan& plan,
                bool is_forced)
      : gpu_(gpu), files_(files), method_(method), plan_(plan), is_forced_(is_forced) {}

  // Whether for_launch would have no need to compile. It never waits.
  bool is_ready(const analyzer::Binding& binding) const;
  // Has the background thread make that true. It never waits.
  void prepare(const analyzer::Binding& binding);

  // These two compile what is missing, so a Java thread must be in a SafeRegion. Null after a failure, which has been
  // reported.
  CompiledKernel* general();
  CompiledKernel* for_launch(const analyzer::Binding& binding);

 private:
  Result<std::unique_ptr<CompiledKernel>> compile();

  Gpu& gpu_;
  const OutputFiles& files_;
  MethodRecord& method_;
  const analyzer::KernelPlan& plan_;
  const bool is_forced_;

  std::mutex compile_mutex_;
  std::unique_ptr<CompiledKernel> kernel_;
  int failed_compiles_ = 0;
  std::atomic<bool> is_ready_ = false;
  std::atomic<bool> is_queued_ = false;
};

}  // namespace craton::offload
