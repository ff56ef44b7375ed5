#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "cpu-jit/simd/kernel.hpp"
#include "offload-cache/kernels/background.hpp"
#include "offload-cache/kernels/nest_plan.hpp"
#include "offload-cache/kernels/variants.hpp"
#include "offload-cache/policy/trial.hpp"

namespace craton::offload {

// The kernels of one plan on CPU cores. Safe from any thread; it may compile, so a Java thread must be in a SafeRegion.
class CoresKernels {
 public:
  struct Pick {
    Variants::Id variant;  // The one for a launch's values,
    bool runs_variant;     // though the general kernel may run in its place.
  };

  // Under --gpu-min-work `is_forced`: no choice then depends on timing.
  CoresKernels(jit::VectorSet vectors, Background& background, const NestPlan& nest, bool is_forced);

  // Whether a first launch would wait for no compile, or could do nothing else.
  bool is_ready() const { return is_forced_ || variants_.are_named() || slots_[Variants::kGeneral].is_ready; }
  // Both make it ready: in the background, or at once.
  void prepare();
  void await();

  // For a binding and its prefixes. `nanos` estimates the launch's time, summed over the cores.
  Pick pick(const analyzer::Binding& binding, bool is_scalar, const std::function<double()>& nanos);
  // Null after a failure, which has been reported. A scalar kernel runs one point at a time.
  const jit::Kernel* kernel(Pick pick, bool is_scalar);
  // After a launch that has finished.
  void record(Pick pick, double nanos_per_operation);

 private:
  struct LazyKernel {
    std::once_flag compiled;
    std::unique_ptr<const jit::Kernel> kernel;
  };
  struct Slot {
    std::array<LazyKernel, 2> kernels;  // With lanes, and without.
    std::atomic<bool> is_queued = false;
    std::atomic<bool> is_ready = false;
    std::atomic<bool> is_counted = false;
    Trial trial{Trial::kVariant};
  };

  const jit::Kernel* compiled(Variants::Id id, bool is_scalar);

  const jit::VectorSet vectors_;
  Background& background_;
  const NestPlan& nest_;
  const bool is_forced_;

  Variants variants_;
  std::array<Slot, Variants::kIds> slots_;
};

}  // namespace craton::offload
