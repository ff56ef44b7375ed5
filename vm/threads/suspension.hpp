#pragma once

#include "vm/runtime/thread.hpp"

// A thread that an agent has suspended stops only where it holds none of the VM's own locks: ahead of a bytecode, at
// the end of a native method, and on its way in from native code.
namespace craton::vm {

// False if it already was so.
bool set_suspended(Thread& thread, bool is_suspended);

// By the thread itself, in a safe region.
void await_resumption(const Thread& thread);

inline void wait_while_suspended(const Thread& thread) {
  if (thread.is_suspended.load(std::memory_order_relaxed)) [[unlikely]] {
    await_resumption(thread);
  }
}

}  // namespace craton::vm
