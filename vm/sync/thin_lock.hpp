#pragma once

#include "vm/runtime/thread.hpp"

// An object's lock word is 0 when it is free; the owner's id above a count of re-entries while only one thread cares;
// and otherwise the address of a Monitor, with the low bit set.
namespace craton::vm {

inline constexpr uint32_t kInflated = 1;
inline constexpr uint32_t kReentry = 2;
inline constexpr uint32_t kReentryMask = 0xFE;
inline constexpr int kOwnerShift = 8;

// The uncontended, outermost cases. Where they fail, call monitor_enter or monitor_exit.
inline bool try_thin_lock(const Thread& thread, Object* object) {
  uint32_t expected = 0;
  return object->lock_word.compare_exchange_strong(expected, thread.id << kOwnerShift);
}

inline bool try_thin_unlock(const Thread& thread, Object* object) {
  uint32_t expected = thread.id << kOwnerShift;
  return object->lock_word.compare_exchange_strong(expected, 0);
}

}  // namespace craton::vm
