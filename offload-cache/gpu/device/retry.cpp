#include "offload-cache/gpu/device/retry.hpp"

#include <chrono>
#include <thread>

#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {

void wait_for_memory(Backoff& backoff) noexcept try {
  constexpr int kStrikesInASecond = 45;
  backoff.lose(1);
  std::this_thread::sleep_for(std::chrono::milliseconds(backoff.pause_left(0)));
  if (backoff.strikes() != kStrikesInASecond) return;
  kDecisions.log(LogLevel::Warn, "a resident array is waiting for memory, or for room below vm.max_map_count");
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace craton::offload
