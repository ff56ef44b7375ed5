#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "offload-cache/cores/cores_plan.hpp"
#include "offload-cache/gpu/device_plan.hpp"

namespace craton::offload {

class CrossCheck;
class Sequence;
struct Subrange;

// Where nests can run, other than in place.
struct Targets {
  Gpu* gpu;  // Either may be null.
  Cores* cores;
  const OutputFiles& files;
  std::optional<uint64_t> min_work;   // Replaces every estimate.
  bool is_repeatable;                 // As in Options. The cost model then learns nothing from the clock.
  CrossCheck* cross_check = nullptr;  // Set under --gpu-verify.
  bool has_java_pool = false;         // What stays in place is a parallel stream, and has all the cores as it is.

  uint32_t round_trips() const { return gpu != nullptr ? gpu->residency().round_trips() : 0; }
  bool is_empty() const { return gpu == nullptr && cores == nullptr; }
  // Whether loops are timed, and kept in place where offload loses.
  bool is_governed() const { return !min_work && !is_repeatable && cross_check == nullptr; }
};

enum class Target : uint8_t { InPlace, Device, Cores };

// One of a nest's plans on each target, and the choice between them. Safe from any thread; it may wait, so a Java
// thread must be in a SafeRegion.
class PlanTargets : public NestPlan {
 public:
  struct Pick {
    Target target = Target::InPlace;
    // If not 0, the device would be faster but is not ready: run only so many iterations, and ask again.
    int64_t trips_meanwhile = 0;
    DevicePlan::LaunchOptions options = {};
    std::optional<Workload> workload = {};  // If the cost model was asked.
  };

  // The targets must outlive it.
  PlanTargets(const Targets& targets, MethodRecord& method, NestStats& stats, const analyzer::KernelPlan& plan);

  bool has_device() const { return gpu_ != nullptr && gpu_->usable(); }
  // Whether so many points could be worth any target. It needs no binding, and never waits.
  bool may_gain(uint64_t points) const;

  // Whether to weigh an entry however short it is, since in place it might fetch far more than it computes. That is so
  // if the last one found its data on the device, if some array has since gone to the host and back, or if a loop of
  // the same method has since chosen the device.
  bool follows_its_data() const;
  void note_entry();

  Pick choose(const Subrange& range);
  // For a time loop over arrays that can be resident, given its longest sweep. None if the sweeps had better have
  // launches of their own, on the device.
  std::optional<Pick> choose_to_fuse(const Subrange& range, const Subrange& sweep);
  bool suits_cores(const Subrange& range) const;
  Target cpu_target(const Subrange& range);
  // For a pick that has been carried out in full.
  void observe(const Pick& pick, Progress::Timing timing, double nanos);

  // The inputs that a kernel on the cores needs no copy of.
  std::span<const uint32_t> slots_in_place() const { return slots_in_place_; }

  // As those of CoresKernels, for all that the plan runs.
  bool is_compiled_for_cores();
  void prepare_for_cores();
  void await_cores();

  std::optional<CoresPlan> on_cores;
  std::vector<std::unique_ptr<PlanTargets>> stages;
  std::optional<DevicePlan> on_device;

 private:
  uint32_t moves() const { return targets_.round_trips() + method.migrations.load(std::memory_order_relaxed); }
  bool may_use_cores() const;
  bool may_gain_on_device(uint64_t points) const;
  std::vector<Migration> price_migrations(const analyzer::Binding& binding,
                                          std::span<vm::PagedArray* const> residents) const;
  Pick weigh(const Subrange& range);
  Workload workload_of(const Subrange& range, const DevicePlan::LaunchOptions& options) const;
  bool is_ready_or_awaited(const analyzer::Binding& binding, const Estimate& estimate, Pick& pick);
  void ask_for_time(Pick& pick);
  void announce(Target target, const Workload& workload, const Estimate& estimate, bool is_starting);

  Gpu* const gpu_;
  const Targets& targets_;
  const uint64_t fewest_points_;  // For the device.

  std::optional<NestPlan> in_place_;
  std::vector<uint32_t> slots_in_place_;
  std::optional<CoresPlan> on_copies_;  // If `on_cores` works in place, this replays the device's launches.
  CostModel model_;
  std::atomic<double> nanos_forgone_ = 0;
  std::atomic<uint32_t> launches_ = 0;
  std::atomic<bool> found_data_on_device_ = false;
  std::atomic<uint32_t> moves_seen_ = 0;
  std::atomic<int> last_announced_ = -1;
  std::atomic<int> announcements_ = 0;
};

// The next iterations of an entry, bound to a plan whose guards hold for them.
struct Subrange {
  PlanTargets* targets;
  analyzer::Binding binding;
  PlanTargets::Pick pick = {};
  double operations = targets->work.operations(binding);
  bool is_exact = targets->work.is_exact(binding);
  Copies copies = {};                       // For its target, once it has been placed.
  Cause cause = causes::kTooLittleWork;     // If it is to stay in place.
  double nanos_gathering = 0;               // For the copies that only the device needs.
  double launches_per_copy = 1;             // More, for a sweep of a time loop.
  std::shared_ptr<Sequence> sequence = {};  // Its plan's stages, if they have been bound.

  int64_t trips() const { return binding.grid.trips[0]; }
};

}  // namespace craton::offload
