#include "offload-cache/sites/entry_gate.hpp"

#include <algorithm>
#include <thread>

#include "offload-cache/kernels/background.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/observe/clock.hpp"

namespace craton::offload {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

constexpr std::chrono::milliseconds kMoment(20);
constexpr int32_t kRefusalsPerCount = 32;
// A refusal takes up to 100 ns, which matters if they come closer than this.
constexpr int64_t kNanosBetweenRefusals = 4000;
constexpr int64_t kOffloadedNanosPerRefusal = 200;
constexpr int64_t kMostPaidRefusals = 1 << 20;

// A larger one may be an offset, and say nothing of the trips.
constexpr uint32_t kLargestUsualMagnitude = 1024;

}  // namespace

uint32_t EntryGate::magnitude_of(const vm::Slot* slots) const {
  uint32_t magnitude = 0;
  for (const auto [slot, is_array] : site_.size_slots) {
    const uint64_t bits = slots[slot].bits;
    magnitude |= static_cast<uint32_t>(is_array && bits != 0 ? array_length(bits) : bits);
  }
  return magnitude;
}

void EntryGate::note_magnitude(uint32_t magnitude, bool is_large) {
  if (site_.size_slots.empty() || has_been_large_.load(kRelaxed)) return;
  if (is_large || magnitude > kLargestUsualMagnitude) {
    has_been_large_ = true;
    site_.usual_magnitude = 0;
  } else if (magnitude >= site_.usual_magnitude.load(kRelaxed)) {
    site_.usual_magnitude = 2 * magnitude + 1;
  }
}

// If the system has no thread or no memory to give, the site stays open.
void EntryGate::close_for_a_moment(uint64_t least_magnitude) {
  uint64_t before = site_.least_magnitude;
  if (least_magnitude <= before || !site_.least_magnitude.compare_exchange_strong(before, least_magnitude)) return;
  if (before != 0) return;  // Its reopening is already due.
  const auto reopen = [&site = site_] { site.least_magnitude = site.has_given_up ? UINT64_MAX : 0; };
  try {
    static Background& timer = *new Background("craton-sites");
    const bool is_due = timer.try_post([reopen, time = std::chrono::steady_clock::now() + kMoment] {
      std::this_thread::sleep_until(time);
      reopen();
    });
    if (!is_due) reopen();
  } catch (const std::bad_alloc&) {
    reopen();
  }
}

void EntryGate::note_refusal(uint32_t magnitude) {
  if (magnitude < site_.least_magnitude.load(kRelaxed)) return;
  magnitudes_.store(magnitudes_.load(kRelaxed) | magnitude, kRelaxed);
  const int32_t refusals = refusals_.load(kRelaxed) + 1;
  refusals_.store(refusals < kRefusalsPerCount ? refusals : 0, kRelaxed);
  if (refusals < kRefusalsPerCount) return;
  const uint64_t largest = magnitudes_.exchange(0, kRelaxed);
  const int64_t now = now_nanos();
  if (now - counted_since_.exchange(now, kRelaxed) >= kRefusalsPerCount * kNanosBetweenRefusals) return;
  close_for_a_moment(2 * largest + 1);
}

void EntryGate::note_offload(int64_t nanos) {
  const int64_t paid = nanos / kOffloadedNanosPerRefusal - std::min(refusals_.load(kRelaxed), 0);
  refusals_.store(static_cast<int32_t>(-std::min(paid, kMostPaidRefusals)), kRelaxed);
}

}  // namespace craton::offload
