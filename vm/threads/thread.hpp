#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "vm/heap/size_classes.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/frames.hpp"

namespace craton::vm {

namespace jni {
struct Env;
}

class Parker;
struct StackAnchor;

// An OS thread that is attached to the VM. Records are reused but never freed, so a stale pointer is harmless.
class Thread {
 public:
  // Null on a thread that is not attached.
  static Thread* current();
  // Null unless the java.lang.Thread is alive.
  static Thread* of(Object* thread_object);

  Frame* frame = nullptr;  // The innermost.
  AllocationBuffers buffers;
  uint32_t id = 0;  // Never 0; unique among attached threads.

  // The collector treats these as roots.
  Object* object = nullptr;
  Object* exception = nullptr;   // In flight as a JavaThrow, or pending for JNI.
  Object* blocked_on = nullptr;  // The monitor that it is entering or waiting on.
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
};

inline constexpr uintptr_t kStopCompiledCode = UINTPTR_MAX;

// Compiled code stops short of the native limit, to leave the interpreter room to take over.
inline void reset_compiled_limit(Thread& thread) {
  constexpr uintptr_t kMargin = 48 << 10;
  thread.compiled_limit.store(reinterpret_cast<uintptr_t>(thread.native_stack_limit) + kMargin,
                              std::memory_order_relaxed);
}

// Thread.start. A stack size of 0 is the default.
void start_thread(Thread& thread, Object* thread_object, size_t stack_size);

// Attaches the calling OS thread with no java.lang.Thread yet, as start-up must.
Thread& attach_bare_thread();
// Gives it one. It is then alive and counted.
void adopt_thread_object(Thread& thread, Object* thread_object, bool daemon);

// Attaches the calling OS thread, and makes its java.lang.Thread. It returns running as Java code, so the caller
// enters a SafeRegion, or calls leave_java, before it goes back to the host. A null group is the main one, and an
// empty name is generated. Null if the Thread could not be made.
Thread* attach_current_thread(std::string_view name, Object* group, bool daemon);
// Ends the thread as Java sees it, after handing a pending exception to its handler. Call it as Java code.
void detach_current_thread(Thread& thread);

// Every attached thread. The list stays true only while the world is stopped.
std::vector<Thread*> attached_threads();

// Of platform threads. Virtual ones are daemons.
struct ThreadCounts {
  size_t live;
  size_t daemons;
  size_t peak;
  size_t started;
};
ThreadCounts thread_counts();
void reset_peak_thread_count();
void wait_until_last_non_daemon(Thread& thread);

// Throws StackOverflowError if the C++ stack is nearly used up. For any recursion that input controls.
inline void check_native_stack(Thread& thread) {
  if (__builtin_frame_address(0) < thread.native_stack_limit) throw_stack_overflow(thread);
}

// No value means for ever.
using Timeout = std::optional<std::chrono::nanoseconds>;
// Saturates instead of overflowing.
std::chrono::nanoseconds from_millis(int64_t millis);

void sleep(Thread& thread, std::chrono::nanoseconds duration);  // Throws InterruptedException.
void park(Thread& thread, Timeout timeout);
void unpark(Thread& target);
// Wakes the target from sleep, wait or park. Java has already set its `interrupted` field.
void interrupt(Thread& target);

}  // namespace craton::vm
