#include "offload-cache/dispatch/target_chooser.hpp"

#include <algorithm>

#include "offload-cache/gpu/launch.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {
namespace {

// Below these the CPU is done before a launch could be queued.
constexpr double kLeastOperations = 30'000;
constexpr uint64_t kFewestPoints = 32;

// A kernel is compiled once it would have saved this much, and the driver has been earned. That takes a core meanwhile.
constexpr double kNanosPerCompile = 2e6;
// Until they are ready, a long entry runs on the cores in parts of this length, with enough points for every lane.
constexpr double kNanosPerPart = 25e6;
constexpr int64_t kFewestPointsPerPart = 4096;
// In place there is no asking again, so an entry that would gain this much waits.
constexpr double kNanosWorthWaiting = 1e9;

// A kernel's first times are waited for, lest a long queue of slow ones be built on a bad guess.
constexpr uint32_t kLaunchesAwaited = 2;
constexpr uint32_t kLaunchesPerTiming = 32;

constexpr int kMostAnnouncements = 8;

}  // namespace

TargetChooser::TargetChooser(Gpu* gpu, DevicePlan* on_device, const DevicePlan::Subject& subject, const Policy& policy)
    : gpu_(gpu),
      on_device_(on_device),
      subject_(subject),
      policy_(policy),
      fewest_points_(
          policy.min_work.value_or(std::max(kFewestPoints, subject.work.fewest_points_for(kLeastOperations)))) {}

bool TargetChooser::may_gain(uint64_t points) const {
  return (has_device() && points >= fewest_points_) ||
         (subject_.on_cores != nullptr && points >= subject_.on_cores->fewest_points());
}

Target TargetChooser::cpu_target(const analyzer::Binding& binding) const {
  CoresPlan* const on_cores = subject_.on_cores;
  const bool is_worth = on_cores != nullptr && on_cores->is_worth(binding);
  return is_worth && on_cores->earns_kernel(subject_.work.operations(binding)) ? Target::Cores : Target::InPlace;
}

TargetChooser::Pick TargetChooser::choose(const analyzer::Binding& binding) {
  if (!has_device() || static_cast<uint64_t>(binding.grid.points) < fewest_points_) return {cpu_target(binding)};
  if (policy_.min_work) {
    const Gpu::Visit visit(*gpu_);
    return visit ? Pick{Target::Device, 0, {on_device_->choose_residents(binding)}} : Pick{cpu_target(binding)};
  }
  const double operations = subject_.work.operations(binding);
  return operations < kLeastOperations ? Pick{cpu_target(binding)} : weigh(binding, operations);
}

Demand TargetChooser::demand_of(const analyzer::Binding& binding, double operations,
                                const DevicePlan::Manner& manner) const {
  const CoresPlan* const on_cores = subject_.on_cores;
  Demand demand = {static_cast<double>(binding.grid.points), operations};
  demand.waits = subject_.plan.may_fault || !subject_.plan.reductions.empty();
  demand.double_operations = subject_.work.per_point(binding).double_operations * demand.points;
  demand.is_interpreted = on_cores == nullptr;
  if (on_cores != nullptr && static_cast<uint64_t>(binding.grid.points) >= on_cores->fewest_points()) {
    demand.cores = on_cores->threads();
  }
  for (size_t i = 0; i < binding.buffers.size(); ++i) {
    const analyzer::Buffer& buffer = binding.buffers[i];
    // A loop that leaps through an array touches less than its range.
    demand.bytes_touched += std::min(static_cast<double>(touched(buffer).size()), operations) * size_of(buffer.element);
    if (!manner.residents.empty() && manner.residents[i] != nullptr) continue;
    demand.bytes_copied += static_cast<double>(bytes_moved(buffer));
    demand.waits |= !buffer.written.empty();
  }
  return demand;
}

// The two targets round a floating-point sum differently, so neither the clock nor history may choose between them.
// It has to wait for the device, then, and must earn the driver's start by itself.
TargetChooser::Pick TargetChooser::choose_by_work(const analyzer::Binding& binding, const Demand& demand) {
  Rates rates = gpu_->first_rates();
  Estimate estimate = CostModel().choose(rates, demand, {});
  const double least_gain = policy_.learns ? Gpu::kNanosToEarnStart : 0;
  bool launches = estimate.cpu - estimate.gpu > least_gain && Gpu::Visit(*gpu_);
  if (launches) {
    rates.float_to_double_speed = gpu_->rates().float_to_double_speed;
    estimate = CostModel().choose(rates, demand, {});
    launches = estimate.prefers_gpu;
  }
  Pick pick = {launches ? Target::Device : cpu_target(binding)};
  if (launches) pick.manner.residents = on_device_->choose_residents(binding);
  announce(pick.target, demand, estimate, false);
  return pick;
}

TargetChooser::Pick TargetChooser::weigh(const analyzer::Binding& binding, double operations) {
  if (analyzer::has_floating_sum(subject_.plan)) return choose_by_work(binding, demand_of(binding, operations, {}));
  Pick pick = {.manner = {on_device_->choose_residents(binding)}};
  const std::vector<vm::PagedArray*>& residents = pick.manner.residents;
  const Demand& demand = pick.demand.emplace(demand_of(binding, operations, pick.manner));

  std::vector<Stake> stakes(residents.size());
  for (size_t i = 0; i < stakes.size(); ++i) {
    if (residents[i] == nullptr) continue;
    stakes[i] = gpu_->residency().appraise(*residents[i], binding.buffers[i]);
    stakes[i].regret = residents[i]->regret.load(std::memory_order_relaxed);
  }
  const Estimate estimate = model_.choose(gpu_->rates(), demand, stakes);
  const bool is_starting = estimate.prefers_gpu && !is_ready_or_awaited(binding, estimate, pick);
  // A regret that has been paid off stands until the device can act on it.
  for (size_t i = 0; i < stakes.size() && !is_starting; ++i) {
    if (residents[i] != nullptr) residents[i]->regret.store(stakes[i].regret, std::memory_order_relaxed);
  }
  pick.target = estimate.prefers_gpu && !is_starting ? Target::Device : cpu_target(binding);
  if (pick.target == Target::Device && policy_.learns) ask_for_time(pick);
  announce(pick.target, demand, estimate, is_starting);
  return pick;
}

bool TargetChooser::is_ready_or_awaited(const analyzer::Binding& binding, const Estimate& estimate, Pick& pick) {
  if (gpu_->is_open() && on_device_->kernels().is_ready(binding)) return true;
  const double gain = estimate.cpu - estimate.gpu;
  if (pick.demand->cores == 0 && gain >= kNanosWorthWaiting) return static_cast<bool>(Gpu::Visit(*gpu_));
  if (nanos_forgone_ < kNanosPerCompile) nanos_forgone_ = nanos_forgone_ + gain;
  if (!gpu_->earn_start(gain)) return false;
  if (nanos_forgone_ >= kNanosPerCompile) on_device_->kernels().prepare(binding);
  const double parts = std::min(estimate.cpu / kNanosPerPart, pick.demand->points / kFewestPointsPerPart);
  if (parts >= 2) pick.trips_meanwhile = std::max<int64_t>(binding.grid.trips[0] / static_cast<int64_t>(parts), 1);
  return false;
}

void TargetChooser::ask_for_time(Pick& pick) {
  const uint32_t launch = launches_++;
  pick.manner.must_wait = launch < kLaunchesAwaited;
  if (launch >= kLaunchesAwaited && launch % kLaunchesPerTiming != 0) return;
  pick.manner.on_timed = [this, demand = *pick.demand](double nanos) {
    // A kernel that stopped early tells nothing of one that does not.
    if (!subject_.plan.may_leave) model_.observe_kernel(gpu_->rates(), demand, nanos);
  };
}

void TargetChooser::observe(const Pick& pick, double nanos) {
  if (!pick.demand || !policy_.learns) return;
  const std::vector<vm::PagedArray*>& residents = pick.manner.residents;
  if (pick.target == Target::Cores && pick.demand->cores > 0) {
    model_.observe_cores(gpu_->rates(), *pick.demand, nanos);
  } else if (pick.target == Target::Device && std::ranges::count(residents, nullptr) == std::ssize(residents)) {
    model_.observe_launch(gpu_->rates(), *pick.demand, nanos);
  }
}

void TargetChooser::announce(Target target, const Demand& demand, const Estimate& estimate, bool is_starting) {
  const int news = 2 * static_cast<int>(target) + (is_starting ? 1 : 0);
  if (last_announced_.load(std::memory_order_relaxed) == news) return;
  last_announced_ = news;
  const bool is_first = announcements_ < kMostAnnouncements && announcements_.fetch_add(1) < kMostAnnouncements;
  const Logger& logger = is_first ? kDecisions : kDetails;
  const LogLevel level = is_first ? LogLevel::Info : LogLevel::Debug;
  if (!logger.enabled(level)) return;
  constexpr std::string_view kNames[] = {"in place", "GPU", "CPU cores"};
  logger.log(level, "gpu choice: {} -> {}{} (GPU {} a call + {} once, moving {}; {} {} + {} to fetch)",
             subject_.ledger.name(), kNames[static_cast<size_t>(target)], is_starting ? " until the GPU is ready" : "",
             spell_nanos(estimate.gpu), spell_nanos(estimate.settling), spell_bytes(estimate.bytes),
             demand.cores > 0 ? "cores" : "in place", spell_nanos(estimate.cpu), spell_nanos(estimate.fetching));
}

}  // namespace craton::offload
