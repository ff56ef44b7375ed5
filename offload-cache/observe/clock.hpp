#pragma once

#include <chrono>
#include <cstdint>

namespace craton::offload {

inline int64_t now_nanos() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace craton::offload
