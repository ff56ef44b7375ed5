#pragma once

#include <cstdint>
#include <vector>

#include "vm/runtime/class.hpp"

namespace craton::vm {

// A loop that the interpreter offers to its owner each time it is entered. It lives as long as the VM.
class LoopSite {
 public:
  virtual ~LoopSite() = default;

  // Runs as many of the loop's iterations as it sees fit, perhaps none, and updates `slots` (the frame's locals, then
  // its operands) to match. The interpreter then goes on at the header. It throws nothing. Anything slow belongs in
  // a SafeRegion; arrays that `slots` refers to stay alive and in place meanwhile.
  virtual void enter(Thread& thread, Slot* slots) = 0;

  uint32_t header_bci = 0;
  std::vector<uint32_t> latch_bcis;  // Instructions whose edges to the header continue the loop, not enter it.
};

// Told of every class outside the JDK, once it has been verified. Called from any Java thread, with no VM lock held.
class OffloadHook {
 public:
  virtual ~OffloadHook() = default;

  virtual void class_linked(Thread& thread, const Class& klass) = 0;
  // At a method's first call. Threads that race there each ask, and must get the same sites.
  virtual std::vector<LoopSite*> loops_of(Thread& thread, const Method& method) = 0;
  // Once, as the VM ends, in a SafeRegion. Daemon threads may still be running, or in a loop.
  virtual void shut_down() = 0;
};

}  // namespace craton::vm
