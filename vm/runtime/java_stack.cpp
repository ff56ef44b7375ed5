#include "vm/runtime/java_stack.hpp"

#include <algorithm>

#include "support/assert.hpp"

namespace craton::vm {

void set_empty_java_stack(Thread& thread, std::span<Slot> memory) {
  thread.java_stack = memory.data();
  thread.frame = thread.frames_end = reinterpret_cast<Frame*>(std::to_address(memory.end()));
}

void move_java_stack(Thread& thread, std::span<Slot> memory) {
  CRATON_ASSERT(memory.size() >= java_stack_in_use(thread), "a Java stack moves only to where it fits");
  const std::span<const Slot> slots(thread.java_stack, free_slots(thread));
  const std::span<const Frame> frames(thread.frame, thread.frames_end);
  set_empty_java_stack(thread, memory);
  std::ranges::copy(slots, memory.begin());
  thread.frame -= frames.size();
  std::ranges::transform(frames, thread.frame, [&](Frame frame) {
    frame.slots = memory.data() + (frame.slots - slots.data());
    return frame;
  });
}

}  // namespace craton::vm
