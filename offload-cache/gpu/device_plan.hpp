#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "offload-cache/gpu/device_kernels.hpp"
#include "offload-cache/kernels/progress.hpp"
#include "offload-cache/observe/statistics.hpp"
#include "offload-cache/policy/work_estimate.hpp"

namespace craton::vm {
class PagedArray;
}

namespace craton::offload {

class CoresPlan;
struct LaunchOutcome;
struct LaunchRequest;

// Runs one plan on the GPU. Safe from any thread; it may wait, so a Java thread must be in a SafeRegion.
class DevicePlan {
 public:
  struct Subject {
    MethodRecord& method;
    Ledger& ledger;
    const analyzer::KernelPlan& plan;
    const WorkEstimate& work;
    CoresPlan* on_cores;  // May be null.
  };

  // How one entry is to be launched.
  struct Manner {
    std::vector<vm::PagedArray*> residents = {};  // As in LaunchRequest.
    // Told the time of a launch that makes all of the entry, perhaps much later.
    std::function<void(double nanos)> on_timed = {};
    bool must_wait = false;
  };

  DevicePlan(Gpu& gpu, const OutputFiles& files, const Subject& subject, bool is_forced)
      : gpu_(gpu), subject_(subject), kernels_(gpu, files, subject.method, subject.plan, subject.work, is_forced) {}

  DeviceKernels& kernels() { return kernels_; }

  // The arrays of a binding that are to stay on the device.
  std::vector<vm::PagedArray*> choose_residents(const analyzer::Binding& binding) const;
  // What one launch may ask for. It waits for the driver.
  int64_t room() const;

  // Makes every iteration, or those before the first that would throw; or fewer, if the device fails.
  Progress run(const analyzer::Frame& frame, analyzer::Binding binding, const Manner& manner);

 private:
  LaunchRequest request_for(const CompiledKernel& kernel, const analyzer::Binding& binding,
                            const std::function<void(double)>& on_timed) const;
  Progress launch(CompiledKernel& kernel, const analyzer::Binding& binding, const Manner& manner);
  int64_t most_trips(const CompiledKernel& kernel, uint64_t patience, const analyzer::Binding& binding) const;
  int64_t trips_per_stage(const analyzer::Frame& frame, const analyzer::Binding& binding) const;
  Progress run_in_stages(const analyzer::Frame& frame, int64_t trips, int64_t per_stage);
  Progress fail(const cuda::DriverError& error) const;

  Gpu& gpu_;
  const Subject subject_;
  DeviceKernels kernels_;
};

}  // namespace craton::offload
