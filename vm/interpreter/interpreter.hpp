#pragma once

#include "vm/runtime/code.hpp"
#include "vm/runtime/java_stack.hpp"
#include "vm/runtime/options.hpp"
#include "vm/runtime/thread.hpp"

// What the parts of the interpreter share. The rest of the VM comes in through runtime/calls.hpp.
namespace craton::vm {

// Runs from the innermost frame's instruction until control returns to the nearest entry frame: true for a return,
// false for an exception that found no handler. A JavaThrow leaves the frames as they were, for unwind.
bool interpret(Thread& thread);

// The same, with the unwinding done. A result comes from the entry frame's slot.
Outcome run_until_entry_frame(Thread& thread);

// Marks a call from C++ or compiled code for its lifetime. It needs no check for room: every frame leaves it some.
class EntryFrame {
 public:
  EntryFrame(Thread& thread, const CallRecord* calls);
  EntryFrame(const EntryFrame&) = delete;
  EntryFrame& operator=(const EntryFrame&) = delete;
  ~EntryFrame() { thread_.frame = frame_at_depth(thread_, outer_depth_); }

 private:
  Thread& thread_;
  ptrdiff_t outer_depth_;
};

// Runs any method from outside the interpreter. An exception is either in the outcome or a JavaThrow.
Outcome call_into_java(Thread& thread, Method& method, const Slot* arguments, const CallRecord* calls);

// What `invoke` does.
Slot run_method(Thread& thread, Method& method, std::span<const Slot> arguments);

// Pops frames until one handles the thread's exception, and stands it at the handler. False at an entry frame.
bool unwind(Thread& thread);

// What a call of a method with no entry really runs: it is prepared if this is its first call, and method handles are
// followed. The result has an entry, or is native or built in.
Method& find_callee(Thread& thread, Method& method, const Slot* arguments);

// Of a method with bytecode, which need not have been called.
Translation& translation_of(Thread& thread, Method& method);
// Runs a native or built-in method, in a frame of its own.
Slot call_outside(Thread& thread, Method& method, Slot* arguments);

// Whether a frame for the method, and an entry frame after it, fit between the slots and the frames.
inline bool has_room(const Frame* innermost, const Slot* arguments, const Method& method) {
  return arguments + method.frame_slots <= reinterpret_cast<const Slot*>(innermost - 2);
}

[[gnu::always_inline]] inline bool may_run_compiled(const Thread& thread) {
  const char here = 0;
  return reinterpret_cast<uintptr_t>(&here) >= thread.compiled_limit.load(std::memory_order_relaxed);
}

[[gnu::no_sanitize("thread")]] inline void tick(Thread& thread, EntryPoint& point) {
  if (++point.ticks >= point.notice_at) [[unlikely]] {
    options().compiler->notice(thread, point);
  }
}

Array* allocate_from_slots(Thread& thread, Class& array_class, std::span<const Slot> lengths);

// Locals start as null, lest the collector take leftovers for references.
inline Frame* push_frame(Frame* caller, Method& method, Slot* arguments) {
  for (Slot* local = arguments + method.argument_slots; local < arguments + method.local_slots; local += 2) {
    local[0] = local[1] = {0};
  }
  Frame* frame = caller - 1;
  frame->method = &method;
  frame->slots = arguments;
  return frame;
}

}  // namespace craton::vm
