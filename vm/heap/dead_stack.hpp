#pragma once

#include <atomic>

// A new C++ frame inherits, in the slots that it never writes, what a dead one left there, and the collector takes that
// for roots. Mostly it costs nothing. But a program that recovers from OutOfMemoryError needs what it has dropped to be
// freed at once, so the stack is then cleared where an exception is caught, and ahead of the VM's deeper calls.
namespace craton::vm {

// From an OutOfMemoryError until a collection finds plenty of room.
inline std::atomic<bool> heap_is_exhausted = false;

// Zeroes the stack just below the caller's frame.
void clear_dead_stack();

inline void clear_dead_stack_if_exhausted() {
  if (heap_is_exhausted.load(std::memory_order_relaxed)) [[unlikely]] {
    clear_dead_stack();
  }
}

}  // namespace craton::vm
