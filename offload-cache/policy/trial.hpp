#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <mutex>

namespace craton::offload {

// Picks the faster of two kernels for the same work, the incumbent and a challenger, by timing them in turn. Safe from
// any thread.
class Trial {
 public:
  enum class Phase : uint8_t { Early, Trying, Lost, Won };

  struct Rule {
    double nanos_before;  // That the incumbent must have run alone.
    int fewest_samples;   // Of each. They are enough if the challenger is far behind.
    int most_samples;
    double speed_to_win;  // The challenger's, over the incumbent's.
    bool compares_best;   // Rather than the means.
  };

  // The lanes of a vector wait for the slowest, so scalar code wins where a few iterations take far longer than the
  // rest. A sample is a tile. It begins after a few times what compiling the scalar kernel takes.
  static constexpr Rule kScalarCode = {100e6, 3, 16, 1.25, false};
  // Constants change the code of a CPU kernel, and not always for the better. A sample is a launch.
  static constexpr Rule kVariant = {0, 2, 2, 1 / 1.03, true};

  explicit Trial(const Rule& rule) : rule_(rule), phase_(rule.nanos_before > 0 ? Phase::Early : Phase::Trying) {}

  Phase phase() const { return phase_.load(std::memory_order_relaxed); }
  // During the trial the challenger has the odd turns. If the caller does not number them, it has the next.
  bool runs_challenger(int64_t turn) const {
    return phase() == Phase::Won || (phase() == Phase::Trying && turn % 2 == 1);
  }
  bool runs_challenger() const { return runs_challenger(sides_[0].samples + sides_[1].samples + 1); }
  void record(bool by_challenger, double nanos, double work);

 private:
  struct Side {
    double nanos = 0;
    double work = 0;
    double best_pace = HUGE_VAL;
    std::atomic<int64_t> samples = 0;
  };

  const Rule& rule_;
  std::atomic<Phase> phase_;
  std::mutex mutex_;
  double early_nanos_ = 0;
  std::array<Side, 2> sides_;  // The incumbent's first.
};

}  // namespace craton::offload
