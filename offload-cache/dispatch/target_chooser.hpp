#pragma once

#include <atomic>
#include <optional>

#include "offload-cache/cores/cores_plan.hpp"
#include "offload-cache/gpu/device_plan.hpp"
#include "offload-cache/policy/cost_model.hpp"

namespace craton::offload {

enum class Target : uint8_t { InPlace, Device, Cores };

// Picks the target for each entry to one plan. Safe from any thread; it may wait, so a Java thread must be in a
// SafeRegion.
class TargetChooser {
 public:
  struct Pick {
    Target target = Target::InPlace;
    // If not 0, the device would be faster but is not ready: run only so many iterations, and ask again.
    int64_t trips_meanwhile = 0;
    DevicePlan::Manner manner = {};
    std::optional<Demand> demand = {};  // If the cost model was asked.
  };

  struct Policy {
    std::optional<uint64_t> min_work;
    bool learns;  // From the clock. If not, a run makes the same choices every time.
  };

  // `gpu` and `on_device` are null together.
  TargetChooser(Gpu* gpu, DevicePlan* on_device, const DevicePlan::Subject& subject, const Policy& policy);

  // Whether so many points could be worth any target. It needs no binding, and never waits.
  bool may_gain(uint64_t points) const;

  Pick choose(const analyzer::Binding& binding);
  Target cpu_target(const analyzer::Binding& binding) const;
  // For a pick that has been carried out in full.
  void observe(const Pick& pick, double nanos);

 private:
  bool has_device() const { return gpu_ != nullptr && gpu_->usable(); }
  Pick weigh(const analyzer::Binding& binding, double operations);
  Pick choose_by_work(const analyzer::Binding& binding, const Demand& demand);
  Demand demand_of(const analyzer::Binding& binding, double operations, const DevicePlan::Manner& manner) const;
  bool is_ready_or_awaited(const analyzer::Binding& binding, const Estimate& estimate, Pick& pick);
  void ask_for_time(Pick& pick);
  void announce(Target target, const Demand& demand, const Estimate& estimate, bool is_starting);

  Gpu* const gpu_;
  DevicePlan* const on_device_;
  const DevicePlan::Subject subject_;
  const Policy policy_;
  const uint64_t fewest_points_;  // For the device.

  CostModel model_;
  std::atomic<double> nanos_forgone_ = 0;
  std::atomic<uint32_t> launches_ = 0;
  std::atomic<int> last_announced_ = -1;
  std::atomic<int> announcements_ = 0;
};

}  // namespace craton::offload
