#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "vm/runtime/thread.hpp"

namespace craton::vm {

// Where a thread blocks in sleep, park and Object.wait.
class Parker {
 public:
  // Blocks until `is_done` or the timeout. Whoever makes it true calls wake() afterwards.
  template <typename Predicate>
  void wait(Timeout timeout, Predicate is_done) {
    // Longer than anyone waits, and short enough for the clock's arithmetic.
    constexpr std::chrono::nanoseconds kCentury = std::chrono::years(100);
    std::unique_lock lock(mutex_);
    if (timeout && *timeout < kCentury) {
      woken_.wait_for(lock, *timeout, is_done);
    } else {
      woken_.wait(lock, is_done);
    }
  }

  void wake() {
    mutex_.lock();  // A waiter is now either before its test, or asleep.
    mutex_.unlock();
    woken_.notify_one();
  }

  std::atomic<bool> permit = false;

 private:
  std::mutex mutex_;
  std::condition_variable woken_;
};

}  // namespace craton::vm
