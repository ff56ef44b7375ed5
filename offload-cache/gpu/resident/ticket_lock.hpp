#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

namespace craton::offload {

// A recursive lock that threads get in the order of asking: one that launches in a loop must not keep out a page fault.
class TicketLock {
 public:
  void lock() {
    if (!is_held_by_caller()) {
      const uint32_t ticket = next_ticket_++;
      for (uint32_t served = now_served_; served != ticket; served = now_served_) now_served_.wait(served);
      owner_.store(pthread_self(), std::memory_order_relaxed);
    }
    ++depth_;
  }

  void unlock() {
    if (--depth_ > 0) return;
    owner_.store({}, std::memory_order_relaxed);
    ++now_served_;
    now_served_.notify_all();
  }

  // Safe in a signal handler.
  bool is_held_by_caller() const { return owner_.load(std::memory_order_relaxed) == pthread_self(); }

 private:
  std::atomic<uint32_t> next_ticket_ = 0;
  std::atomic<uint32_t> now_served_ = 0;
  std::atomic<pthread_t> owner_ = {};
  int depth_ = 0;
};

}  // namespace craton::offload
