#pragma once

#include <span>

#include "vm/runtime/frames.hpp"
#include "vm/runtime/thread.hpp"

// The memory that holds a thread's slots, from its start, and its frames, from its end. That of a continuation moves
// when it yields, so C++ keeps no pointer into it across a call of Java that may yield, or a wait for a monitor.
namespace craton::vm {

// An interpreted frame is larger than one that HotSpot has compiled, and a program must recurse as deep here as there.
inline constexpr size_t kJavaStackFactor = 4;

// The first slot that no frame uses.
inline Slot* free_slots(const Thread& thread) {
  const Frame* top = thread.frame;
  if (top == thread.frames_end) return thread.java_stack;
  return top->slots + (top->method != nullptr ? top->method->frame_slots : 0);
}

// What lies between its slots and its frames.
inline std::span<Slot> free_java_stack(const Thread& thread) {
  return {free_slots(thread), reinterpret_cast<Slot*>(thread.frame)};
}

// In slots. Unlike its address, this names a frame wherever the stack lies.
inline ptrdiff_t depth_of(const Thread& thread, const Frame* frame) {
  return reinterpret_cast<const Slot*>(thread.frames_end) - reinterpret_cast<const Slot*>(frame);
}

inline Frame* frame_at_depth(const Thread& thread, ptrdiff_t depth) {
  return reinterpret_cast<Frame*>(reinterpret_cast<Slot*>(thread.frames_end) - depth);
}

// The least memory that it could be moved to.
inline size_t java_stack_in_use(const Thread& thread) {
  return free_slots(thread) - thread.java_stack + depth_of(thread, thread.frame);
}

void set_empty_java_stack(Thread& thread, std::span<Slot> memory);
void move_java_stack(Thread& thread, std::span<Slot> memory);

}  // namespace craton::vm
