#pragma once

#include <atomic>
#include <cstdint>

#include "offload-cache/policy/backoff.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// Even to refuse an entry takes longer than a short loop does. This keeps the entries that cannot gain from calling a
// site, through what vm::LoopSite tells compiled code. Threads may lose each other's counts.
class EntryGate {
 public:
  explicit EntryGate(vm::LoopSite& site) : site_(site) {}

  uint32_t magnitude_of(const vm::Slot* slots) const;
  // While every entry has been tiny, the JIT may speculate that all will be.
  void note_magnitude(uint32_t magnitude, bool is_large);
  // Many refusals in quick succession close the site to entries of their magnitude, for a moment.
  void note_refusal(uint32_t magnitude);
  // An offloaded entry of this length pays for some refusals.
  void note_offload(int64_t nanos);
  // Enough entries to a site that has never been of use close it for good.
  void note_idle_entry() {
    if (idle_.lose(1)) site_.give_up();
  }

 private:
  void close_for_a_moment(uint64_t least_magnitude);

  vm::LoopSite& site_;
  std::atomic<bool> has_been_large_ = false;
  std::atomic<int32_t> refusals_ = 0;     // If negative, those that are paid for.
  std::atomic<uint32_t> magnitudes_ = 0;  // Of those that are being counted.
  std::atomic<int64_t> counted_since_ = 0;
  Backoff idle_{backoffs::kIdleEntries};
};

}  // namespace craton::offload
