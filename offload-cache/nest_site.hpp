#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "offload-cache/cores_plan.hpp"
#include "offload-cache/device_plan.hpp"
#include "offload-cache/threshold.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// Where nests can run, other than in place.
struct Targets {
  Gpu* gpu;  // Either may be null.
  Cores* cores;
  const OutputFiles& files;
  std::optional<uint64_t> min_work;
};

// Decides, at each entry to a nest, by which plan and where it runs.
class NestSite final : public vm::LoopSite {
 public:
  NestSite(const Targets& targets, MethodRecord& method, const analyzer::Nest& nest);

  void enter(vm::Thread& thread, vm::Slot* slots) override;

  // Compiles the device's kernel that an entry is most likely to need, and says whether that leaves none to compile.
  bool warm_up();

 private:
  struct Choice {
    Choice(const Targets& targets, MethodRecord& method, const analyzer::KernelPlan& plan);

    const analyzer::KernelPlan& plan;
    const WorkEstimate work;
    const Threshold device_threshold;
    std::optional<DevicePlan> on_device;
    std::optional<CoresPlan> on_cores;
  };

  bool has_device() const { return gpu_ != nullptr && gpu_->usable(); }
  uint64_t fingerprint(const vm::Slot* slots) const;
  bool is_large(const analyzer::Frame& frame) const;
  bool offload(vm::Thread& thread, const analyzer::Frame& frame);

  Gpu* const gpu_;
  MethodRecord& method_;
  const analyzer::Nest& nest_;
  const std::vector<analyzer::FrameInput> grid_inputs_;
  std::deque<Choice> choices_;  // One for each plan.
};

}  // namespace craton::offload
