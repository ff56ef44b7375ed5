#include "offload-cache/policy/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "offload-cache/policy/prices.hpp"

namespace craton::offload {
namespace {

constexpr double kGpuThreadNanos = 1.5;  // For one operation of the IR.

// Of the time of a launch that is waited for, what one that is only queued takes.
constexpr double kShareOfQueueing = 0.3;
// A bad time may have been another process's doing. Trying again costs no more than one part in this many.
constexpr double kCpuTimePerRetry = 100;

double kernel_nanos(const Rates& rates, const Demand& demand) {
  return std::max({rates.gpu_nanos_for(demand.operations, demand.double_operations),
                   demand.bytes_touched / rates.gpu_bytes_per_nano,
                   demand.operations / demand.points * kGpuThreadNanos});
}

double overhead_nanos(const Rates& rates, const Demand& demand) {
  return rates.launch_micros * 1000 * (demand.waits ? 1 : kShareOfQueueing) +
         demand.bytes_copied / rates.bus_bytes_per_nano;
}

double cores_nanos(const Rates& rates, const Demand& demand) {
  return prices::kStartOnCores + std::max(demand.operations / (rates.core_operations_per_nano * demand.cores),
                                          demand.bytes_touched / rates.host_bytes_per_nano);
}

// Each stake gets its share of `nanos`, by the bytes that it would have to move.
void add_regret(std::span<Stake> stakes, double Stake::* bytes, double nanos) {
  double total = 0;
  for (const Stake& stake : stakes) total += stake.*bytes;
  for (Stake& stake : stakes) stake.regret += total > 0 ? nanos * stake.*bytes / total : 0;
}

}  // namespace

void CostModel::Correction::observe(double ratio) {
  const int seen = seen_;
  if (seen <= to_ignore_) seen_ = seen + 1;
  if (seen >= to_ignore_ && ratio > 0) factor_ = seen == to_ignore_ ? ratio : std::sqrt(factor_ * ratio);
}

void CostModel::Correction::doubt() {
  if (factor_ <= 1) return;
  factor_ = 1;
  seen_ = to_ignore_;
}

Estimate CostModel::choose(const Rates& rates, const Demand& demand, std::span<Stake> stakes) {
  Estimate estimate = {.bytes = demand.bytes_copied};
  estimate.gpu = kernel_nanos(rates, demand) * kernel_.factor() + overhead_nanos(rates, demand) * overhead_.factor();
  estimate.cpu = demand.cores > 0 ? cores_nanos(rates, demand) * cores_.factor()
                                  : demand.operations * (demand.is_interpreted ? prices::kInterpretedOperation
                                                                               : prices::kCompiledOperation);
  const double gain = estimate.cpu - estimate.gpu;

  // What the regrets have not yet paid for.
  double settling = 0;
  double fetching = 0;
  for (const Stake& stake : stakes) {
    const double to_settle = stake.bytes_to_settle / rates.bus_bytes_per_nano;
    const double to_fetch = stake.bytes_to_fetch / rates.bus_bytes_per_nano;
    estimate.bytes += stake.bytes_to_settle;
    estimate.settling += to_settle;
    estimate.fetching += to_fetch;
    settling += to_settle - std::clamp(stake.regret, 0.0, to_settle);
    fetching += to_fetch - std::clamp(-stake.regret, 0.0, to_fetch);
  }
  estimate.prefers_gpu = gain + fetching > settling;

  if (estimate.prefers_gpu) {
    nanos_since_launch_ = 0;
    for (Stake& stake : stakes) stake.regret = gain >= 0 ? 0 : std::min(stake.regret, 0.0);
    if (gain < 0) add_regret(stakes, &Stake::bytes_to_fetch, gain);
  } else {
    note_refusal(estimate);
    for (Stake& stake : stakes) stake.regret = std::max(stake.regret, 0.0);
    if (gain > 0) add_regret(stakes, &Stake::bytes_to_settle, gain);
  }
  return estimate;
}

void CostModel::note_refusal(const Estimate& estimate) {
  const double nanos = nanos_since_launch_ + estimate.cpu;
  const bool is_due = nanos >= kCpuTimePerRetry * (estimate.gpu + estimate.settling);
  nanos_since_launch_ = is_due ? 0 : nanos;
  if (!is_due) return;
  kernel_.doubt();
  overhead_.doubt();
}

void CostModel::observe_kernel(const Rates& rates, const Demand& demand, double nanos) {
  // The events around a kernel take about as long as queueing it.
  const double floor = rates.launch_micros * 1000 * kShareOfQueueing;
  kernel_.observe(std::max(nanos, floor) / std::max(kernel_nanos(rates, demand), floor));
}

void CostModel::observe_launch(const Rates& rates, const Demand& demand, double nanos) {
  const double overhead = overhead_nanos(rates, demand);
  // Beside a much longer kernel, the difference would be noise.
  const double kernel = kernel_nanos(rates, demand) * kernel_.factor();
  if (kernel < nanos / 2) overhead_.observe((nanos - kernel) / overhead);
}

void CostModel::observe_cores(const Rates& rates, const Demand& demand, double nanos) {
  cores_.observe(nanos / cores_nanos(rates, demand));
}

}  // namespace craton::offload
