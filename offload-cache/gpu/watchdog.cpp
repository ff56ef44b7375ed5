#include "offload-cache/gpu/watchdog.hpp"

#include <algorithm>

namespace craton::offload {
namespace {

// An eighth of the usual limit, since the rates may be guesses and a division counts as one operation.
constexpr double kLongestLaunchNanos = 250e6;

// At worst each access misses every cache, and moves a sector of its own.
constexpr double kBytesPerAccess = 32;
constexpr double kThreadNanosPerAccess = 100;
constexpr double kThreadNanosPerOperation = 4;

}  // namespace

Work most_work_per_point(const WorkEstimate& work, const ptx::Kernel& kernel, uint64_t patience,
                         const analyzer::Binding& binding) {
  if (!work.has_unbounded_loop()) return work.per_point(binding);
  const auto [all, on_doubles, on_global_memory] = kernel.instructions;
  const double trips = kernel.mapping.has_loops ? static_cast<double>(patience) * ptx::kTripsBetweenLooks : 1;
  return {all * trips, on_doubles * trips, on_global_memory * trips};
}

int64_t trips_within_watchdog(const Rates& rates, const Work& per_point, const analyzer::Grid& grid) {
  const double alone = per_point.operations * kThreadNanosPerOperation + per_point.accesses * kThreadNanosPerAccess;
  if (alone > kLongestLaunchNanos) return 0;
  const double among_many = std::max(rates.gpu_nanos_for(per_point.operations, per_point.double_operations),
                                     per_point.accesses * kBytesPerAccess / rates.gpu_bytes_per_nano);
  const double share = kLongestLaunchNanos / (among_many * static_cast<double>(grid.points));
  return static_cast<int64_t>(std::min(share, 1.0) * static_cast<double>(grid.trips[0]));
}

}  // namespace craton::offload
