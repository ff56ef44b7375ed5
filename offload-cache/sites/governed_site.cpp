#include "offload-cache/sites/governed_site.hpp"

#include "offload-cache/observe/clock.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::offload {

GovernedSite::GovernedSite(const Targets& targets, const analyzer::Nest& nest) : is_governed_(targets.is_governed()) {
  header_bci = nest.header_bci;
  latch_bcis = nest.latch_bcis;
  if (is_governed_) exits = nest.exits;
}

// Only compiled code reports that it has left the loop. So an entry that was being timed may have ended unseen, and the
// next one must cancel that timing.
void GovernedSite::refuse(uint32_t magnitude) {
  if (!is_governed_) return;
  if (timed_thread.load(std::memory_order_relaxed) == vm::Thread::current()) timed_thread = nullptr;
  gate_.note_refusal(magnitude);
  if (is_closed()) timed_thread = nullptr;
}

bool GovernedSite::admits(int64_t size, uint32_t magnitude) {
  if (!is_governed_) return true;
  const int64_t now = now_nanos();
  if (!NestRunner::is_timing_in_place(now) && governor_.admits(size, now)) return true;
  refuse(magnitude);
  return false;
}

Outcome GovernedSite::run_timed(vm::Thread& thread, vm::Slot* slots, std::optional<int64_t> size_of_new_entry) {
  if (size_of_new_entry) latest_size_.store(*size_of_new_entry, std::memory_order_relaxed);
  if (timed_thread.load(std::memory_order_relaxed) == &thread) timed_thread = nullptr;
  SiteCall call(is_governed_ ? &governor_ : nullptr, size_of_new_entry.value_or(latest_size_), !size_of_new_entry);
  call.is_in_loop = true;
  Outcome outcome = Outcome::Declined;
  try {
    outcome = run(thread, slots, call);
  } catch (const std::bad_alloc&) {
    // The loop in place may need no memory. After a launch, though, the frame may be behind the heap.
    if (call.has_launched) throw;
  }
  if (!is_governed_) return outcome;
  // A loop that keeps needing the CPU answers to its InterruptionAccount.
  if (outcome == Outcome::Interrupted) call.is_charged = false;
  call.end();
  if (outcome == Outcome::Finished) gate_.note_offload(now_nanos() - call.began());
  if (call.rest && !is_closed()) {
    const std::scoped_lock lock(mutex_);
    timed_rest_ = *call.rest;
    timed_thread = &thread;
    timed_since_ = now_nanos();
  }
  return outcome;
}

void GovernedSite::leave() noexcept {
  const int64_t now = now_nanos();
  const std::scoped_lock lock(mutex_);
  if (const vm::Thread* own = vm::Thread::current(); timed_thread.compare_exchange_strong(own, nullptr)) {
    governor_.record_in_place(timed_rest_.kind, timed_rest_.operations, static_cast<double>(now - timed_since_));
  }
}

}  // namespace craton::offload
