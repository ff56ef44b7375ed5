#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "vm/runtime/thread.hpp"

// A thread either runs as Java code, and stops at its next poll when asked, or is in a safe region, where it counts as
// stopped. In a safe region it may read and write the primitive contents of objects that it holds, but no reference,
// and may call nothing that takes a Thread.
//
// Running as Java code, a thread may wait for a std::mutex only if no holder can allocate, poll, call Java or change
// region while it holds it. All other waiting belongs in a SafeRegion.
namespace craton::vm {

// Where the collector starts to scan a stopped thread.
struct StackAnchor {
  std::array<uintptr_t, 6> callee_saved;
  const std::byte* stack_pointer;
};
extern "C" void craton_drop_anchor(StackAnchor* anchor);

[[gnu::visibility("hidden")]] extern std::atomic<bool> stop_requested;

// The halves of a region, for callers that cannot nest. A null anchor says that the C++ stack holds no object.
void leave_java(Thread& thread, const StackAnchor* anchor = nullptr);
// Returns the anchor of the region that it ends.
const StackAnchor* enter_java(Thread& thread);

class SafeRegion {
 public:
  [[gnu::always_inline]] explicit SafeRegion(Thread& thread) : thread_(thread) {
    craton_drop_anchor(&anchor_);
    leave_java(thread, &anchor_);
  }
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;
  ~SafeRegion() { enter_java(thread_); }

 private:
  Thread& thread_;
  StackAnchor anchor_;
};

// The reverse, for a JNI or JVM_* function that native code has called.
class JavaRegion {
 public:
  explicit JavaRegion(Thread& thread) : thread_(thread), outer_(enter_java(thread)) {}
  JavaRegion(const JavaRegion&) = delete;
  JavaRegion& operator=(const JavaRegion&) = delete;
  ~JavaRegion() { leave_java(thread_, outer_); }

 private:
  Thread& thread_;
  const StackAnchor* outer_;
};

void wait_at_safepoint(Thread& thread);

inline void poll_safepoint(Thread& thread) {
  if (stop_requested.load(std::memory_order_relaxed)) [[unlikely]] {
    wait_at_safepoint(thread);
  }
}

// Stops all other threads for its lifetime. Its owner must not allocate, call Java or change region meanwhile.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& thread);
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld();
};

// Stops every thread that runs as Java code, for good. The caller is in a safe region, or not attached.
void freeze_world();

}  // namespace craton::vm
