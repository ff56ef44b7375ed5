#include "offload-cache/nest_site.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "offload-cache/replay.hpp"

namespace craton::offload {
namespace {

using Outcome = NestRunner::Outcome;

// An entry that this thread has lately found too small. A false match only keeps a loop in place.
struct Refusal {
  uint64_t fingerprint = 0;
  uint32_t entries_to_skip = 0;
  uint32_t times_refused = 0;
};
constexpr int kRefusalBits = 6;
thread_local std::array<Refusal, 1 << kRefusalBits> refusals;

// A fingerprint says nothing of the loops within a point, which may be longer next time.
constexpr uint32_t kMostSkipsOfLightEntry = 1000;

int32_t array_length(uint64_t reference) { return reinterpret_cast<const vm::Array*>(reference)->length; }

}  // namespace

NestSite::NestSite(const Targets& targets, MethodRecord& method, const analyzer::Nest& nest)
    : method_(method),
      nest_(nest),
      grid_inputs_(analyzer::grid_inputs(nest.plans.front())),
      runner_(targets, method, nest.plans, nest.where) {
  header_bci = nest.header_bci;
  latch_bcis = nest.latch_bcis;
  reads_objects = false;
}

// A small nest may be entered millions of times, mostly with the same bounds. Even counting its iterations would then
// take as long as making them.
bool NestSite::enter(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  if (const auto replayed = Replay::intercept(this, thread, slots, resumed)) return *replayed == Outcome::Interrupted;
  if (resumed) return run(thread, slots, true) == Outcome::Interrupted;
  if (runner_.skips_entry()) return false;
  const uint64_t entry = fingerprint(slots);
  Refusal& refusal = refusals[entry >> (64 - kRefusalBits)];
  if (refusal.fingerprint != entry) refusal = {entry};
  if (refusal.entries_to_skip > 0) {
    --refusal.entries_to_skip;
    return false;
  }
  if (!runner_.is_large(frame_of(slots))) {
    refusal.entries_to_skip = UINT32_MAX;
    return false;
  }
  const Outcome outcome = run(thread, slots, false);
  if (outcome == Outcome::TooLight) {
    refusal.entries_to_skip = std::min(refusal.times_refused++ / 4, kMostSkipsOfLightEntry);
  } else {
    refusal = {};
  }
  return outcome == Outcome::Interrupted;
}

analyzer::Frame NestSite::frame_of(vm::Slot* slots) const {
  return {{&slots->bits, method_.frame_slots()}, array_length};
}

// A hash of this site and of all that its trip counts depend on.
uint64_t NestSite::fingerprint(const vm::Slot* slots) const {
  constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
  uint64_t hash = reinterpret_cast<uintptr_t>(this) * kMixer;
  for (const auto [slot, type, is_measured] : grid_inputs_) {
    const uint64_t bits = slots[slot].bits;
    hash = (std::rotl(hash, 32) ^ (is_measured && bits != 0 ? array_length(bits) : ir::truncated(type, bits))) * kMixer;
  }
  return hash;
}

Outcome NestSite::run(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  const Outcome outcome = runner_.run(thread, frame_of(slots), nullptr, resumed);
  Replay::adopt(this, nullptr);
  if (outcome != Outcome::Interrupted && runner_.is_retired()) give_up();
  return outcome;
}

}  // namespace craton::offload
