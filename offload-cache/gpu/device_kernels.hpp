#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "analyzer/bind/binding.hpp"
#include "offload-cache/config/output_files.hpp"
#include "offload-cache/gpu/devices.hpp"
#include "offload-cache/kernels/nest_plan.hpp"
#include "offload-cache/kernels/variants.hpp"
#include "ptx-emitter/launch/geometry.hpp"

namespace craton::offload {

// A kernel that the driver has loaded.
struct CompiledKernel {
  // Of threads that find the same limit too low, only one raises it.
  void raise_poll_limit(uint64_t too_low) { poll_limit.compare_exchange_strong(too_low, 16 * too_low); }

  const ptx::Kernel source;
  const cuda::Module module;
  const cuda::Function function;
  const ptx::Occupancy occupancy;
  // How often a point may poll the fault record before it gives up, which bounds a loop that Java would never have
  // reached. It is raised each time that a point gives up, and so soon covers the loops that do end.
  std::atomic<uint64_t> poll_limit;
};

// The kernels of one plan on the GPU, which live as long as it does. Safe from any thread.
class DeviceKernels {
 public:
  // Under --gpu-min-work `is_forced`: nothing then depends on timing, so nothing is compiled in the background.
  DeviceKernels(Gpu& gpu, const OutputFiles& files, const NestPlan& nest, bool is_forced);

  // Whether for_launch would have no need to compile. It never waits.
  bool is_ready(const analyzer::Binding& binding) const;
  // Has the background thread make that true. It never waits.
  void prepare(const analyzer::Binding& binding);

  // These two compile what is missing, so a Java thread must be in a SafeRegion. Null after a failure, which has been
  // reported.
  CompiledKernel* general();
  // The kernel may have the binding's scalars and trips compiled in. It serves no other binding, except a prefix of
  // this one if the plan may fault.
  CompiledKernel* for_launch(const analyzer::Binding& binding);

 private:
  struct Slot {
    std::mutex compiling;
    std::unique_ptr<CompiledKernel> kernel;
    std::atomic<bool> is_loaded = false;
    std::atomic<bool> is_queued = false;
    std::atomic<int> failures = 0;
  };

  bool has_general() const { return slots_[Variants::kGeneral].is_loaded; }
  bool is_given_up(Variants::Id id) const;
  bool must_wait_for_variants() const;
  double share_of_compile(const analyzer::Binding& binding) const;
  void queue(Variants::Id id);
  CompiledKernel* kernel(Variants::Id id);
  Result<std::unique_ptr<CompiledKernel>> load(analyzer::KernelPlan plan);

  Gpu& gpu_;
  const OutputFiles& files_;
  const NestPlan& nest_;
  const bool is_forced_;

  Variants variants_;
  std::array<Slot, Variants::kIds> slots_;
};

}  // namespace craton::offload
