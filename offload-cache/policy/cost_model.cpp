#include "offload-cache/policy/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace craton::offload {
namespace {

// So a loop that is given new arrays loses at most half of what it has gained by moving them at once.
constexpr double kShareSaved = 0.5;
constexpr double kMovesSavedFor = 4;
constexpr double kInterest = 16;

double kernel_nanos(const Rates& rates, const Workload& workload) {
  return std::max({rates.gpu_nanos_for(workload.operations, workload.double_operations),
                   workload.bytes_touched / rates.gpu_bytes_per_nano,
                   workload.operations / workload.points * prices::kGpuThreadOperation});
}

double overhead_nanos(const Rates& rates, const Workload& workload) {
  return rates.launch_micros * 1000 * (workload.waits ? 1 : prices::kQueuedShareOfLaunch) +
         workload.bytes_copied / rates.bus_bytes_per_nano;
}

double cores_nanos(const Rates& rates, const Workload& workload) {
  return prices::kStartOnCores + std::max(workload.operations / (rates.core_operations_per_nano * workload.cores),
                                          workload.bytes_touched / rates.host_bytes_per_nano);
}

// Each migration gets its share of `nanos`, by the bytes that it would have to move.
void add_opportunity_cost(std::span<Migration> migrations, double Migration::* bytes, double nanos) {
  double total = 0;
  for (const Migration& migration : migrations) total += migration.*bytes;
  for (Migration& migration : migrations)
    migration.opportunity_cost += total > 0 ? nanos * migration.*bytes / total : 0;
}

Debt after_launch(const Debt& debt, double price, double gain) {
  return {static_cast<float>(std::max(debt.unpaid + price - std::max(gain, 0.0), 0.0)),
          std::max(debt.dearest_move, static_cast<float>(price))};
}

}  // namespace

// A few moves may be needed before any gain: up for reading, back after writing, and again after a touch by the host.
double Debt::arrears() const {
  constexpr double kMovesOnCredit = 3;
  return dearest_move > 0 ? std::max(unpaid / dearest_move - kMovesOnCredit, 0.0) : 0;
}

void CostModel::Correction::observe(double ratio) {
  const int seen = seen_;
  if (seen <= to_ignore_) seen_ = seen + 1;
  if (seen >= to_ignore_ && ratio > 0) factor_ = seen == to_ignore_ ? ratio : std::sqrt(factor_ * ratio);
}

void CostModel::Correction::forget_slowdown() {
  if (factor_ <= 1) return;
  factor_ = 1;
  seen_ = to_ignore_;
}

Estimate CostModel::choose(const Rates& rates, const Workload& workload, std::span<Migration> migrations) {
  Estimate estimate = {.bytes = workload.bytes_copied};
  estimate.gpu = kernel_nanos(rates, workload) * kernel_.factor() +
                 overhead_nanos(rates, workload) * overhead_.factor() + workload.nanos_gathering;
  estimate.cpu = workload.cores > 0 ? cores_nanos(rates, workload) * cores_.factor()
                                    : workload.operations * (workload.is_interpreted ? prices::kInterpretedOperation
                                                                                     : prices::kCompiledOperation);
  estimate.gpu *= workload.repeats;
  estimate.cpu *= workload.repeats;
  const double gain = estimate.cpu - estimate.gpu;

  // What the opportunity costs have not yet paid for.
  double migrating = 0;
  double fetching = 0;
  for (const Migration& migration : migrations) {
    const double to_migrate = migration.bytes_to_migrate / rates.bus_bytes_per_nano;
    const double to_fetch = migration.bytes_to_fetch / rates.bus_bytes_per_nano;
    estimate.bytes += migration.bytes_to_migrate;
    estimate.migrating += to_migrate;
    estimate.fetching += to_fetch;
    const double price = to_migrate * (1 + kInterest * migration.debt.arrears());
    migrating += price - std::clamp(migration.opportunity_cost, 0.0, price);
    fetching += to_fetch - std::clamp(-migration.opportunity_cost, 0.0, to_fetch);
  }
  const double shortfall = migrating - gain - fetching;
  estimate.prefers_gpu = shortfall < (gain > 0 ? savings_.load() : 0);

  if (estimate.prefers_gpu) {
    nanos_since_launch_ = 0;
    const double saved =
        estimate.migrating == 0 && !migrations.empty() ? kShareSaved * gain : -std::max(shortfall, 0.0);
    savings_ = std::clamp(savings_ + saved, 0.0, kMovesSavedFor * workload.bytes_touched / rates.bus_bytes_per_nano);
    for (Migration& migration : migrations) {
      migration.opportunity_cost = gain >= 0 ? 0 : std::min(migration.opportunity_cost, 0.0);
      migration.debt = after_launch(migration.debt, migration.bytes_to_migrate / rates.bus_bytes_per_nano, gain);
    }
    if (gain < 0) add_opportunity_cost(migrations, &Migration::bytes_to_fetch, gain);
  } else {
    note_refusal(estimate);
    for (Migration& migration : migrations) migration.opportunity_cost = std::max(migration.opportunity_cost, 0.0);
    if (gain > 0) add_opportunity_cost(migrations, &Migration::bytes_to_migrate, gain);
  }
  return estimate;
}

void CostModel::note_refusal(const Estimate& estimate) {
  if (nanos_since_launch_ == 0) retry_.lose(estimate.gpu + estimate.migrating);
  nanos_since_launch_ = nanos_since_launch_ + estimate.cpu;
  if (retry_.is_paused(static_cast<int64_t>(nanos_since_launch_))) return;
  nanos_since_launch_ = 0;
  kernel_.forget_slowdown();
  overhead_.forget_slowdown();
}

void CostModel::observe_kernel(const Rates& rates, const Workload& workload, double nanos) {
  // The events around a kernel take about as long as queueing it.
  const double floor = rates.launch_micros * 1000 * prices::kQueuedShareOfLaunch;
  kernel_.observe(std::max(nanos, floor) / std::max(kernel_nanos(rates, workload), floor));
}

void CostModel::observe_launch(const Rates& rates, const Workload& workload, double nanos) {
  const double overhead = overhead_nanos(rates, workload);
  // Beside a much longer kernel, the difference would be noise.
  const double kernel = kernel_nanos(rates, workload) * kernel_.factor();
  if (kernel < nanos / 2) overhead_.observe((nanos - kernel) / overhead);
}

void CostModel::observe_resident_launch(const Rates& rates, Workload workload, bool has_waited, double nanos) {
  // Any hiccup takes far longer than such a launch, and must not drive its arrays off the device.
  constexpr double kMostGrowth = 4;
  workload.waits = has_waited;
  const double kernel = has_waited ? kernel_nanos(rates, workload) * kernel_.factor() : 0;
  if (kernel >= nanos / 2) return;
  overhead_.observe(std::min((nanos - kernel) / overhead_nanos(rates, workload), kMostGrowth * overhead_.factor()));
}

void CostModel::observe_cores(const Rates& rates, const Workload& workload, double nanos) {
  cores_.observe(nanos / (workload.repeats * cores_nanos(rates, workload)));
}

int64_t trips_within_watchdog(const Rates& rates, const Work& per_point, const analyzer::Grid& grid) {
  // An eighth of the usual limit, since the rates may be guesses and a division counts as one operation.
  constexpr double kLongestLaunchNanos = 250e6;
  const auto [operations, on_doubles, accesses] = per_point;
  if (operations * prices::kWorstOperation + accesses * prices::kWorstAccess > kLongestLaunchNanos) return 0;
  const double among_many = std::max(rates.gpu_nanos_for(operations, on_doubles),
                                     accesses * prices::kWorstBytesPerAccess / rates.gpu_bytes_per_nano);
  const double share = kLongestLaunchNanos / (among_many * static_cast<double>(grid.points));
  return static_cast<int64_t>(std::min(share, 1.0) * static_cast<double>(grid.trips[0]));
}

}  // namespace craton::offload
