#include "offload-cache/dispatch/copy_planner.hpp"

#include <algorithm>
#include <utility>

#include "offload-cache/cores/private_copies.hpp"

namespace craton::offload {
namespace {

// Beyond their least limit, copies may take this share of the data that the loop touches.
constexpr double kMostShareOfData = 0.45;
// If half of the iterations need more than this share of the memory, blocks will not help.
constexpr double kMostMemoryOfHalf = 0.95;

constexpr double kBytesPerCache = 512 << 10;
constexpr int64_t kFewestPointsOfBlock = 2048;  // For each thread.
constexpr double kMostOverlapOfBlocks = 1.25;
// A floating-point sum is cut by its size alone, so that it rounds alike with any number of threads.
constexpr int kThreadsOfSum = 8;

double memory_limit(const analyzer::Binding& binding) {
  double data = 0;
  for (const analyzer::Buffer& buffer : binding.buffers) {
    data += static_cast<double>(hull(buffer.read, buffer.written).size()) * classfile::size_of(buffer.element);
  }
  return std::max(Copies::kLeastMemoryLimit, kMostShareOfData * data);
}

}  // namespace

Copies CopyPlanner::price(const analyzer::Binding& binding) const {
  return (staging != nullptr ? staging->copies(binding) : Copies{}) +
         (threads > 0 ? Shadows::price(plan, binding) : Copies{});
}

std::optional<int64_t> CopyPlanner::trips_within_limit(const analyzer::Binding& binding) const {
  const double limit = memory_limit(binding);
  int64_t trips = binding.grid.trips[0];
  for (double bytes = price(binding).bytes; bytes > limit;) {
    trips = (trips + 1) / 2;
    const double whole = std::exchange(bytes, price(analyzer::bind_prefix(plan, frame, trips)).bytes);
    if (bytes > limit && bytes > kMostMemoryOfHalf * whole) return std::nullopt;
  }
  return trips;
}

int64_t CopyPlanner::trips_within_caches(const analyzer::Binding& binding) const {
  const int64_t all = binding.grid.trips[0];
  if (threads == 0) return all;
  const int caches = analyzer::has_floating_sum(plan) ? kThreadsOfSum : threads;
  const Copies whole = price(binding);
  const double blocks = std::min({whole.bytes / (kBytesPerCache * caches), static_cast<double>(all),
                                  static_cast<double>(binding.grid.points) / (kFewestPointsOfBlock * caches)});
  if (blocks < 2) return all;
  const auto trips = static_cast<int64_t>(static_cast<double>(all) / blocks);
  const double each = price(analyzer::bind_prefix(plan, frame, trips)).nanos;
  return each * blocks < kMostOverlapOfBlocks * whole.nanos ? trips : all;
}

}  // namespace craton::offload
