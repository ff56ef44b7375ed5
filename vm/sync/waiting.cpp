#include "vm/sync/waiting.hpp"

#include <algorithm>

#include "vm/jdk/java_threads.hpp"
#include "vm/threads/parker.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {

std::chrono::nanoseconds from_millis(int64_t millis) {
  constexpr int64_t kLongest = std::chrono::nanoseconds::max().count() / 1'000'000;
  return std::chrono::milliseconds(std::clamp(millis, -kLongest, kLongest));
}

void sleep(Thread& thread, std::chrono::nanoseconds duration) {
  {
    const std::atomic_ref<bool> interrupted = jdk::interrupt_flag(thread);
    const jdk::StatusScope status(thread, jdk::ThreadStatus::Sleeping);
    const SafeRegion region(thread);
    thread.parker->wait(duration, [&] { return interrupted.load(); });
  }
  jdk::throw_if_interrupted(thread, "sleep interrupted");
}

void park(Thread& thread, Timeout timeout) {
  Parker& parker = *thread.parker;
  if (parker.permit.exchange(false)) return;
  const std::atomic_ref<bool> interrupted = jdk::interrupt_flag(thread);
  const jdk::StatusScope status(thread, timeout ? jdk::ThreadStatus::ParkedTimed : jdk::ThreadStatus::Parked);
  const SafeRegion region(thread);
  parker.wait(timeout, [&] { return parker.permit.exchange(false) || interrupted.load(); });
}

void unpark(Thread& target) {
  if (!target.parker->permit.exchange(true)) target.parker->wake();
}

void interrupt(Thread& target) {
  target.parker->permit = true;
  target.parker->wake();
}

}  // namespace craton::vm
