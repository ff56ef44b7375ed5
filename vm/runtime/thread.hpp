#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "vm/runtime/allocation_buffer.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/frames.hpp"

namespace craton::vm {

namespace agents {
struct ThreadState;
}
namespace jni {
struct Env;
}

class Continuation;
class Parker;
struct StackAnchor;

// Under a debugger, an Op::Probe stands ahead of each bytecode. It has some of these, and calls the AgentHook if the
// thread wants any of them.
enum ProbeKind : uint8_t { kAnyBytecode = 1, kBreakpoint = 2, kMethodEntry = 4, kMethodExit = 8, kFieldAccess = 16 };

// A stack on which Java runs: that of an OS thread that is attached to the VM, or a Continuation's. Records are reused
// but never freed, so a stale pointer is harmless.
class Thread {
 public:
  // Null on a thread that is not attached.
  static Thread* current();
  static void set_current(Thread* thread);

  Frame* frame = nullptr;  // The innermost.
  AllocationBuffer buffer;
  uint32_t id = 0;  // Never 0; what its locks have for their owner.

  // The collector treats these as roots.
  Object* object = nullptr;          // The platform thread.
  Object* current_object = nullptr;  // Thread.currentThread(): that one, or the virtual thread that it carries.
  Object* exception = nullptr;       // In flight as a JavaThrow, or pending for JNI.
  Object* blocked_on = nullptr;      // The monitor that it is entering or waiting on.
  Object* scoped_value_cache = nullptr;

  jni::Env* jni_env = nullptr;
  bool is_daemon = false;
  uintptr_t os_thread = 0;    // Its pthread_t.
  int64_t times_blocked = 0;  // These two are for ThreadInfo.
  int64_t times_waited = 0;

  // Non-null exactly while the thread is in a SafeRegion.
  std::atomic<const StackAnchor*> anchor = nullptr;
  // The stopper's copy of it: a thread that tries to leave its region clears `anchor` for a moment, then turns back.
  const StackAnchor* stopped_at = nullptr;
  const std::byte* native_stack_top = nullptr;
  const std::byte* native_stack_limit = nullptr;  // Calling Java below this is a stack overflow.
  // Compiled code leaves to the interpreter when its stack pointer is below this, which is kStopCompiledCode while the
  // world is being stopped. One test thus serves for both.
  std::atomic<uintptr_t> compiled_limit = 0;
  Slot* java_stack = nullptr;
  Frame* frames_end = nullptr;
  Parker* parker = nullptr;

  bool is_continuation = false;
  uint32_t upcalls = 0;  // Calls of Java from C++ that have yet to return.
  // While a continuation runs on it, it waits in a safe region.
  std::atomic<Continuation*> mounted = nullptr;

  std::atomic<uint16_t> wanted_probes = kBreakpoint;  // Bits of ProbeKind.
  std::atomic<bool> is_suspended = false;             // By an agent.
  std::atomic<agents::ThreadState*> agent_state = nullptr;
};

inline constexpr uintptr_t kStopCompiledCode = UINTPTR_MAX;

// Compiled code stops short of the native limit, to leave the interpreter room to take over.
inline void reset_compiled_limit(Thread& thread) {
  constexpr uintptr_t kMargin = 48 << 10;
  thread.compiled_limit.store(reinterpret_cast<uintptr_t>(thread.native_stack_limit) + kMargin,
                              std::memory_order_relaxed);
}

// Throws StackOverflowError if the C++ stack is nearly used up. For any recursion that input controls.
inline void check_native_stack(Thread& thread) {
  if (__builtin_frame_address(0) < thread.native_stack_limit) throw_stack_overflow(thread);
}

// No value means for ever.
using Timeout = std::optional<std::chrono::nanoseconds>;

}  // namespace craton::vm
