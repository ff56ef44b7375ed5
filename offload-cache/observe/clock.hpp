#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace craton::offload {

inline int64_t now_nanos() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Adds its lifetime to a total, if that is wanted.
class ScopedTimer {
 public:
  ScopedTimer(std::atomic<int64_t>& total, bool is_wanted) : total_(total), start_(is_wanted ? now_nanos() : 0) {}
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;
  ~ScopedTimer() {
    if (start_ != 0) total_ += now_nanos() - start_;
  }

 private:
  std::atomic<int64_t>& total_;
  const int64_t start_;
};

}  // namespace craton::offload
