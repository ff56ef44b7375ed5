#include "offload-cache/dispatch/plan_targets.hpp"

#include <algorithm>

#include "offload-cache/gpu/resident/mirror.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {
namespace {

// With fewer, the CPU is done before a launch could be queued.
constexpr uint64_t kFewestPoints = 32;

// Until the driver and the kernel are ready, a long entry runs on the cores in parts of this length, with enough points
// for every lane.
constexpr double kNanosPerPart = 25e6;
constexpr int64_t kFewestPointsPerPart = 4096;
// An entry that runs in place cannot move to the device midway, so one that would gain this much waits for it.
constexpr double kNanosWorthWaiting = 1e9;

// A kernel's first times are waited for, so that a bad guess cannot build a long queue of slow launches.
constexpr uint32_t kLaunchesAwaited = 2;
constexpr uint32_t kLaunchesPerTiming = 32;

constexpr int kMostAnnouncements = 8;

// With its mirror. The host reads both, which is no more than it does for an upload.
double nanos_to_compare(const Rates& rates, const analyzer::Buffer& buffer) {
  return static_cast<double>(bytes_moved(buffer)) / std::max(rates.host_bytes_per_nano / 2, rates.bus_bytes_per_nano);
}

void book(std::span<const Migration> migrations, const analyzer::Binding& binding,
          std::span<vm::PagedArray* const> residents, bool is_launched) {
  for (size_t i = 0; i < migrations.size(); ++i) {
    if (residents[i] == nullptr) continue;
    Accounts::of(*residents[i]).store(migrations[i], !binding.buffers[i].written.empty(), is_launched);
  }
}

// Those that none of its kernels wants a copy of.
std::vector<uint32_t> find_slots_in_place(const analyzer::KernelPlan& plan) {
  std::vector<uint32_t> slots;
  slots.reserve(plan.arrays.size());
  for (const analyzer::ArrayArgument& array : plan.arrays) slots.push_back(array.slot);
  for (const analyzer::KernelPlan& kernel : analyzer::kernels_of(plan)) {
    for (const analyzer::ArrayArgument& array : (kernel.in_place != nullptr ? *kernel.in_place : kernel).arrays) {
      if (!array.is_in_place) std::erase(slots, array.slot);
    }
  }
  return slots;
}

}  // namespace

PlanTargets::PlanTargets(const Targets& targets, MethodRecord& method, NestStats& stats,
                         const analyzer::KernelPlan& plan)
    : NestPlan{method, stats, plan},
      gpu_(plan.is_wavefront ? nullptr : targets.gpu),
      targets_(targets),
      fewest_points_(
          targets.min_work.value_or(std::max(kFewestPoints, work.fewest_points_for(prices::kLeastOperations)))) {
  for (const analyzer::KernelPlan& stage : plan.stages) {
    stages.push_back(std::make_unique<PlanTargets>(targets, method, stats, stage));
  }
  // A dry run must not write to the heap.
  if (targets.cores != nullptr && targets.cross_check == nullptr) {
    slots_in_place_ = find_slots_in_place(plan);
    if (plan.in_place != nullptr) {
      in_place_.emplace(method, stats, *plan.in_place);
      on_copies_.emplace(*targets.cores, *this, targets.min_work);
    }
  }
  if (targets.cores != nullptr) on_cores.emplace(*targets.cores, in_place_ ? *in_place_ : *this, targets.min_work);
  if (gpu_ == nullptr) return;
  std::optional<CoresPlan>& replayer = in_place_ ? on_copies_ : on_cores;
  on_device.emplace(*gpu_, targets.files, *this, replayer ? &*replayer : nullptr, targets.is_repeatable);
}

bool PlanTargets::is_compiled_for_cores() {
  return stages.empty() ? on_cores->kernels().is_ready()
                        : std::ranges::all_of(stages, &PlanTargets::is_compiled_for_cores);
}

void PlanTargets::prepare_for_cores() {
  if (stages.empty()) on_cores->kernels().prepare();
  std::ranges::for_each(stages, &PlanTargets::prepare_for_cores);
}

void PlanTargets::await_cores() {
  if (stages.empty()) on_cores->kernels().await();
  std::ranges::for_each(stages, &PlanTargets::await_cores);
}

// A floating-point sum rounds differently in place, so history must not decide whether it runs there.
bool PlanTargets::follows_its_data() const {
  if (targets_.min_work) return false;
  return (found_data_on_device_ || moves_seen_ != moves()) && !analyzer::must_round_alike(plan);
}

void PlanTargets::note_entry() {
  if (const uint32_t now = moves(); moves_seen_ != now) moves_seen_ = now;
  std::ranges::for_each(stages, &PlanTargets::note_entry);
}

bool PlanTargets::may_gain_on_device(uint64_t points) const {
  return has_device() && points >= (follows_its_data() ? kFewestPoints : fewest_points_);
}

// A kernel has nothing to add to code that uses both the cores and their lanes.
bool PlanTargets::may_use_cores() const {
  return on_cores && (targets_.min_work || !targets_.has_java_pool || !plan.has_own_lanes);
}

bool PlanTargets::suits_cores(const Subrange& range) const {
  return may_use_cores() && on_cores->is_worth(range.binding, range.operations);
}

bool PlanTargets::may_gain(uint64_t points) const {
  const bool may_gain_on_cores = may_use_cores() && points >= on_cores->fewest_points();
  if (!plan.is_time_loop || !has_device()) return may_gain_on_device(points) || may_gain_on_cores;
  const auto has_tables = [](const analyzer::KernelPlan& stage) { return stage.in_place != nullptr; };
  return targets_.cross_check == nullptr &&
         (std::ranges::any_of(plan.stages, has_tables) || (may_gain_on_cores && !targets_.min_work));
}

Target PlanTargets::cpu_target(const Subrange& range) {
  return suits_cores(range) && on_cores->earns_kernel(range.operations) ? Target::Cores : Target::InPlace;
}

PlanTargets::Pick PlanTargets::choose(const Subrange& range) {
  if (!may_gain_on_device(range.binding.grid.points)) return {cpu_target(range)};
  if (targets_.min_work) {
    const Gpu::Scope scope(*gpu_);
    return scope ? Pick{Target::Device, 0, {on_device->choose_residents(range.binding)}} : Pick{cpu_target(range)};
  }
  if (range.operations < prices::kLeastOperations && !follows_its_data()) return {cpu_target(range)};
  return weigh(range);
}

Workload PlanTargets::workload_of(const Subrange& range, const DevicePlan::LaunchOptions& options) const {
  const analyzer::Binding& binding = range.binding;
  Workload workload = {static_cast<double>(binding.grid.points), range.operations};
  workload.waits = plan.may_fault || !plan.reductions.empty();
  workload.double_operations = work.per_point(binding).double_operations * workload.points;
  workload.is_interpreted = !on_cores;
  workload.nanos_gathering = range.nanos_gathering;
  if (on_cores && static_cast<uint64_t>(binding.grid.points) >= on_cores->fewest_points()) {
    workload.cores = on_cores->threads();
  }
  for (size_t i = 0; i < binding.buffers.size(); ++i) {
    const analyzer::Buffer& buffer = binding.buffers[i];
    // A loop that leaps through an array touches less than its range.
    workload.bytes_touched +=
        std::min(static_cast<double>(touched(buffer).size()), range.operations) * size_of(buffer.element);
    if (!options.residents.empty() && options.residents[i] != nullptr) {
      if (Mirror::to_refresh(buffer) != nullptr) workload.nanos_gathering += nanos_to_compare(gpu_->rates(), buffer);
      continue;
    }
    workload.bytes_copied += static_cast<double>(bytes_moved(buffer)) / range.launches_per_copy;
    workload.waits |= !buffer.written.empty() && range.launches_per_copy == 1;
  }
  return workload;
}

std::vector<Migration> PlanTargets::price_migrations(const analyzer::Binding& binding,
                                                     std::span<vm::PagedArray* const> residents) const {
  std::vector<Migration> migrations(residents.size());
  for (size_t i = 0; i < migrations.size(); ++i) {
    if (residents[i] == nullptr) continue;
    migrations[i] = gpu_->residency().price_migration(*residents[i], binding.buffers[i]);
    Accounts::of(*residents[i]).load(migrations[i], !binding.buffers[i].written.empty());
  }
  return migrations;
}

// The estimate may have missed that the host keeps taking the arrays back, but then their accounts show it.
std::optional<PlanTargets::Pick> PlanTargets::choose_to_fuse(const Subrange& range, const Subrange& sweep) {
  Workload workload = sweep.targets->workload_of(sweep, {on_device->choose_residents(sweep.binding)});
  workload.repeats = range.operations / sweep.operations;
  const std::vector<vm::PagedArray*> residents = on_device->choose_residents(range.binding);
  std::vector<Migration> migrations = price_migrations(range.binding, residents);
  const bool is_futile = std::ranges::any_of(
      migrations, [](const Migration& each) { return each.debt.arrears() > 0 && each.bytes_to_fetch == 0; });
  if (is_futile) return Pick{cpu_target(range)};
  const Estimate estimate = model_.choose(gpu_->rates(), workload, migrations);
  if (estimate.prefers_gpu && gpu_->earn_start(estimate.cpu - estimate.gpu)) return std::nullopt;
  if (!estimate.prefers_gpu) book(migrations, range.binding, residents, false);
  return Pick{.target = cpu_target(range), .workload = workload};
}

PlanTargets::Pick PlanTargets::weigh(const Subrange& range) {
  const analyzer::Binding& binding = range.binding;
  Pick pick = {.options = {on_device->choose_residents(binding)}};
  const std::vector<vm::PagedArray*>& residents = pick.options.residents;
  const Workload& workload = pick.workload.emplace(workload_of(range, pick.options));

  std::vector<Migration> migrations = price_migrations(binding, residents);
  const Estimate estimate = model_.choose(gpu_->rates(), workload, migrations);
  const bool is_starting = estimate.prefers_gpu && !is_ready_or_awaited(binding, estimate, pick);
  // Until the device can act on the choice, the accounts that led to it stay as they were.
  if (!is_starting) book(migrations, binding, residents, estimate.prefers_gpu);
  for (size_t i = 0; i < migrations.size() && estimate.prefers_gpu; ++i) {
    if (migrations[i].bytes_to_migrate > 0 && !binding.buffers[i].written.empty()) ++method.migrations;
  }
  pick.target = estimate.prefers_gpu && !is_starting ? Target::Device : cpu_target(range);
  found_data_on_device_ = pick.target == Target::Device && estimate.fetching > 0;
  if (pick.target == Target::Device && !targets_.is_repeatable) ask_for_time(pick);
  announce(pick.target, workload, estimate, is_starting);
  return pick;
}

bool PlanTargets::is_ready_or_awaited(const analyzer::Binding& binding, const Estimate& estimate, Pick& pick) {
  if (gpu_->is_open() && on_device->kernels().is_ready(binding)) return true;
  const double gain = estimate.cpu - estimate.gpu;
  if (pick.workload->cores == 0 && gain >= kNanosWorthWaiting) return static_cast<bool>(Gpu::Scope(*gpu_));
  if (nanos_forgone_ < prices::kCompileForDevice) nanos_forgone_ = nanos_forgone_ + gain + estimate.fetching;
  if (!gpu_->earn_start(gain)) return false;
  if (nanos_forgone_ >= prices::kCompileForDevice) on_device->kernels().prepare(binding);
  const double parts = std::min(estimate.cpu / kNanosPerPart, pick.workload->points / kFewestPointsPerPart);
  if (parts >= 2) pick.trips_meanwhile = std::max<int64_t>(binding.grid.trips[0] / static_cast<int64_t>(parts), 1);
  return false;
}

void PlanTargets::ask_for_time(Pick& pick) {
  const uint32_t launch = launches_++;
  pick.options.must_wait = launch < kLaunchesAwaited;
  if (launch >= kLaunchesAwaited && launch % kLaunchesPerTiming != 0) return;
  pick.options.on_timed = [this, workload = *pick.workload](double nanos) {
    // A kernel that stopped early tells nothing of one that does not.
    if (!plan.may_leave) model_.observe_kernel(gpu_->rates(), workload, nanos);
  };
}

void PlanTargets::observe(const Pick& pick, Progress::Timing timing, double nanos) {
  if (!pick.workload || targets_.is_repeatable) return;
  if (pick.target == Target::Cores && pick.workload->cores > 0) {
    model_.observe_cores(gpu_->rates(), *pick.workload, nanos);
  } else if (pick.target == Target::Device && !pick.options.has_residents()) {
    model_.observe_launch(gpu_->rates(), *pick.workload, nanos);
  } else if (pick.target == Target::Device && timing != Progress::Timing::Disturbed) {
    model_.observe_resident_launch(gpu_->rates(), *pick.workload, timing == Progress::Timing::Waited, nanos);
  }
}

void PlanTargets::announce(Target target, const Workload& workload, const Estimate& estimate, bool is_starting) {
  const int news = 2 * static_cast<int>(target) + (is_starting ? 1 : 0);
  if (last_announced_.load(std::memory_order_relaxed) == news) return;
  last_announced_ = news;
  const bool is_first = announcements_ < kMostAnnouncements && announcements_.fetch_add(1) < kMostAnnouncements;
  const Logger& logger = is_first ? kDecisions : kDetails;
  const LogLevel level = is_first ? LogLevel::Info : LogLevel::Debug;
  if (!logger.enabled(level)) return;
  constexpr std::string_view kNames[] = {"in place", "GPU", "CPU cores"};
  logger.log(level, "gpu choice: {} -> {}{} (GPU {} a call + {} once, moving {}; {} {} + {} to fetch)", stats.name(),
             kNames[static_cast<size_t>(target)], is_starting ? " until the GPU is ready" : "",
             spell_nanos(estimate.gpu), spell_nanos(estimate.migrating), spell_bytes(estimate.bytes),
             workload.cores > 0 ? "cores" : "in place", spell_nanos(estimate.cpu), spell_nanos(estimate.fetching));
}

}  // namespace craton::offload
