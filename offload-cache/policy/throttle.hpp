#pragma once

#include <atomic>
#include <cstdint>

#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// Even to refuse an entry takes longer than a short loop does. So a site that refuses many in quick succession is
// closed to entries of their magnitude, until a thread opens it again a moment later. Threads may lose each other's
// counts.
class Dormancy {
 public:
  void note_refusal(vm::LoopSite& site, uint32_t magnitude);
  // An offloaded entry of this length pays for some refusals.
  void note_offload(int64_t nanos);

 private:
  std::atomic<int32_t> refusals_ = 0;     // Below zero, those that are paid for.
  std::atomic<uint32_t> magnitudes_ = 0;  // Of those that are being counted.
  std::atomic<int64_t> counted_since_ = 0;
};

}  // namespace craton::offload
