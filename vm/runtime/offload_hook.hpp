#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "vm/runtime/class.hpp"

namespace craton::vm {

// A loop that the interpreter offers to its owner each time it is entered. It lives as long as its class.
class LoopSite {
 public:
  virtual ~LoopSite() = default;

  // Runs as many of the loop's iterations as it sees fit, perhaps none, and updates `slots` (the frame's locals, then
  // its operands) to match. The method then goes on at the header. Dead slots hold leftovers.
  //
  // True asks to be called again, with `resumed`, at this loop's next back edge in this activation. That call does not
  // come if the loop is left first. A loop that holds more than 63 others may miss it, or get it unasked.
  //
  // It is called as Java code, so it may run Java, allocate, write to the heap and throw. Anything slow belongs in a
  // SafeRegion; what `slots` refers to stays alive and in place meanwhile.
  virtual bool enter(Thread& thread, Slot* slots, bool resumed) = 0;

  // Compiled code of `timed_thread` has taken one of the `exits`. It may neither touch the heap nor wait for long.
  virtual void leave() noexcept {}

  // For good: from now on entries may pass it by, and code compiled later knows nothing of it.
  void give_up() {
    has_given_up = true;
    least_magnitude = UINT64_MAX;
  }
  bool is_closed() const { return least_magnitude.load(std::memory_order_relaxed) != 0; }

  // A slot that the loop's trip counts depend on: its low 32 bits, or the length of the array in it.
  struct SizeSlot {
    uint32_t slot;
    bool is_array;
  };

  uint32_t header_bci = 0;
  std::vector<uint32_t> latch_bcis;  // Instructions whose edges to the header continue the loop, not enter it.
  // The loop's first test and those of its latches, each with where it goes to leave.
  std::vector<std::pair<uint32_t, uint32_t>> exits;
  // If false, it looks at no reference but an array's, and compiled code may pass null for any other.
  bool reads_objects = true;
  std::atomic<bool> has_given_up = false;
  // An entry's magnitude is the bitwise or of these, or 0. Compiled code offers none that is below the least.
  std::vector<SizeSlot> size_slots;
  std::atomic<uint64_t> least_magnitude = 0;
  // If not 0, no entry below this magnitude is of use, and there has been no other. Code may be compiled on that guess.
  std::atomic<uint32_t> usual_magnitude = 0;
  std::atomic<const Thread*> timed_thread = nullptr;
};

// What stands in Frame::awaited_loops for the site at this index among its method's.
constexpr uint64_t loop_bit(size_t index) { return uint64_t{1} << index % 64; }

// A static method that a call is linked to in place of its own. It gets the call's arguments, and then `site`.
struct Substitute {
  Method* method;
  Object* site;  // The caller's loader must keep it.
};

// Told of every class outside the JDK, once it has been verified. Called from any Java thread, with no VM lock held.
class OffloadHook {
 public:
  virtual ~OffloadHook() = default;

  virtual void class_linked(Thread& thread, const Class& klass) = 0;
  // At a method's first call. Threads that race there each ask, and must get the same sites.
  virtual std::vector<LoopSite*> loops_of(Thread& thread, const Method& method) = 0;
  // As a call of one of the JDK's methods is linked, outside the JDK. It may run Java code, and be asked more than
  // once.
  virtual std::optional<Substitute> substitute_for(Thread& thread, const Method& caller, uint32_t bci,
                                                   const Method& callee) = 0;
  // Whether it no longer has pointers to the classes of condemned loaders, which are then freed. If it has, it starts
  // to drop them, and is asked again after the next collection. The world is stopped.
  virtual bool try_forget_condemned() = 0;
  // Once, as the VM ends, when no Java code can run any more. Daemon threads may still be in a loop.
  virtual void shut_down() = 0;
};

}  // namespace craton::vm
