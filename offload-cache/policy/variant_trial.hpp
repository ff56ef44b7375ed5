#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

namespace craton::offload {

// Constants change how a CPU kernel is laid out, and not always for the better. So a new variant's first launches take
// turns with the general kernel, by the clock. Safe from any thread: a race only loses a time.
class VariantTrial {
 public:
  bool runs_variant() const {
    const int turns = turns_;
    return turns < kTurns ? turns % 2 == 0 : best_[1] <= kTolerance * best_[0];
  }

  void record(bool ran_variant, double nanos_per_operation) {
    if (turns_ >= kTurns) return;
    std::atomic<double>& best = best_[ran_variant ? 1 : 0];
    best = std::min(best.load(), nanos_per_operation);
    ++turns_;
  }

 private:
  static constexpr int kTurns = 4;
  static constexpr double kTolerance = 1.03;

  std::atomic<int> turns_ = 0;
  std::array<std::atomic<double>, 2> best_ = {HUGE_VAL, HUGE_VAL};  // Of the general kernel, and of the variant.
};

}  // namespace craton::offload
