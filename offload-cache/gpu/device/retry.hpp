#pragma once

#include <new>

namespace craton::offload {

// Sleeps for a time that grows with the tries, and says once in the log what the process is waiting for.
void wait_for_memory(int tries) noexcept;

// For the last step between a thread and its data, which has nobody to fail to: a load cannot throw. The step says
// whether it is done, and must be safe to repeat, also after std::bad_alloc. Whatever could be refused for long, such
// as a new mapping, has been reserved beforehand or has another way round.
template <typename Step>
void retry_until_done(const Step& step) noexcept {
  for (int tries = 0;; wait_for_memory(++tries)) {
    try {
      if (step()) return;
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
}

template <typename Step>
void retry_on_bad_alloc(const Step& step) noexcept {
  retry_until_done([&] {
    step();
    return true;
  });
}

}  // namespace craton::offload
