#include "offload-cache/gpu/device/retry.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {

void wait_for_memory(int tries) noexcept try {
  constexpr int kTriesInASecond = 45;
  std::this_thread::sleep_for(std::chrono::milliseconds(std::min(tries - 1, kTriesInASecond)));
  if (tries != kTriesInASecond) return;
  kDecisions.log(LogLevel::Warn, "a resident array is waiting for memory, or for room below vm.max_map_count");
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace craton::offload
