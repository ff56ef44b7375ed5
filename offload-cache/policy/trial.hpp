#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

namespace craton::offload {

// The lanes of a vector wait for the slowest, so where a few iterations take far longer than the rest, one at a time is
// faster. Only the data can tell. Once a kernel has run for long enough, its tiles take turns at both, by the clock.
// Safe from any thread.
class LaneTrial {
 public:
  enum class Phase : uint8_t { Early, Trying, KeepLanes, DropLanes };

  Phase phase() const { return phase_.load(std::memory_order_relaxed); }
  // Neighbouring tiles do much the same work.
  bool runs_scalar(int64_t tile) const {
    return phase() == Phase::DropLanes || (phase() == Phase::Trying && tile % 2 == 1);
  }
  void record(bool scalar, double nanos, double points);

 private:
  struct Side {
    double nanos = 0;
    double points = 0;
    int tiles = 0;
  };

  std::atomic<Phase> phase_ = Phase::Early;
  std::mutex mutex_;
  std::array<Side, 2> sides_;  // With lanes, and without.
};

}  // namespace craton::offload
