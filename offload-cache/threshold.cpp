#include "offload-cache/threshold.hpp"

#include <algorithm>

#include "offload-cache/launch.hpp"

namespace craton::offload {
namespace {

// Round figures that lean towards the CPU. An operation of the IR is two or three bytecodes, and the rate of the bus
// allows for pageable uploads and for the copy out of the staging buffer.
constexpr double kInterpreterNanosPerOperation = 2;
constexpr double kBusNanosPerByte = 0.25;
constexpr double kLaunchNanos = 50'000;

// Less than this would take too many calls to earn back the compile.
constexpr double kLeastInterpreterNanos = 1'000'000;

// One GPU thread is no faster than the interpreter.
constexpr uint64_t kFewestPoints = 256;

constexpr double kLeastOperations = kLeastInterpreterNanos / kInterpreterNanosPerOperation;

}  // namespace

Threshold::Threshold(const WorkEstimate& work, std::optional<uint64_t> min_work)
    : work_(work),
      estimates_(!min_work),
      fewest_points_(min_work.value_or(std::max(kFewestPoints, work.fewest_points_for(kLeastOperations)))) {}

bool Threshold::is_met_by(const analyzer::Binding& binding) const {
  if (static_cast<uint64_t>(binding.grid.points) < fewest_points_) return false;
  if (!estimates_) return true;
  const double interpreter = work_.operations(binding) * kInterpreterNanosPerOperation;
  return interpreter >= std::max(kLeastInterpreterNanos, kLaunchNanos + bytes_moved(binding) * kBusNanosPerByte);
}

}  // namespace craton::offload
