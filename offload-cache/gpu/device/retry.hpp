#pragma once

#include <new>

#include "offload-cache/policy/backoff.hpp"

namespace craton::offload {

// Sleeps for a time that grows with the strikes, and says once in the log what the process is waiting for.
void wait_for_memory(Backoff& backoff) noexcept;

// These two are for the steps between a thread and its data, which have nobody to fail to: a load cannot throw. A step
// must be safe to repeat.

// For a system call, which says whether it has succeeded. False if it is still refused after five seconds.
template <typename Step>
bool retry_refused_call(const Step& step) noexcept {
  for (Backoff backoff(backoffs::kRefusedMemory); !backoff.is_retired(); wait_for_memory(backoff)) {
    if (step()) return true;
  }
  return false;
}

// For small allocations. What could be refused for long, such as a new mapping, has been reserved beforehand.
template <typename Step>
void retry_on_bad_alloc(const Step& step) noexcept {
  for (Backoff backoff(backoffs::kRefusedMemory);; wait_for_memory(backoff)) {
    try {
      return step();
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
}

}  // namespace craton::offload
