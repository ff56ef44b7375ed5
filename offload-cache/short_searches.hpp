#pragma once

#include <algorithm>
#include <atomic>

namespace craton::offload {

// Keeps a search in place while its hits come too soon to pay for a launch, and tries a launch ever more rarely.
// Threads update it without locks: a lost update does no harm.
class ShortSearches {
 public:
  void note(bool was_short) {
    const int streak = was_short ? std::min(streak_.load(std::memory_order_relaxed) + 1, kLongestStreak) : 0;
    streak_.store(streak, std::memory_order_relaxed);
    entries_to_skip_.store((1 << streak) / kFirstSkip, std::memory_order_relaxed);
  }

  bool skips_entry() {
    const int left = entries_to_skip_.load(std::memory_order_relaxed);
    if (left > 0) entries_to_skip_.store(left - 1, std::memory_order_relaxed);
    return left > 0;
  }

 private:
  static constexpr int kFirstSkip = 1 << 3;  // At the third in a row.
  static constexpr int kLongestStreak = 15;

  std::atomic<int> streak_ = 0;
  std::atomic<int> entries_to_skip_ = 0;
};

}  // namespace craton::offload
