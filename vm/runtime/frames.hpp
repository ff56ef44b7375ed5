#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vm/runtime/class.hpp"

namespace craton::vm {

// A call in compiled code.
struct CallSite {
  Method* method;
  uint32_t bci;
  const CallSite* inlined_at;
};

// Compiled methods link these on the C++ stack, in place of frames.
struct CallRecord {
  const CallSite* site;
  const CallRecord* caller;  // Null if the interpreter called the method.
};

// One activation. A thread's frames are an array that grows downward, towards its slots, which grow upward.
struct Frame {
  Method* method;  // Null in an entry frame, which marks where C++ or compiled code called.
  const Insn* ip;  // Null in a method that is not running as bytecode.
  Slot* slots;
  union {
    Object* locked;           // Set only in a synchronized method.
    const CallRecord* calls;  // In an entry frame: the compiled activations between it and the next frame.
  };
  // A bit for each LoopSite that wants to hear of its next back edge. It is garbage until that loop has been entered.
  uint64_t awaited_loops = 0;
};

struct StackEntry {
  Method* method;
  uint32_t bci;

  // As StackTraceElement has it: -2 in a native method, -1 if unknown.
  int32_t line() const;
};

// Walks a thread's Java frames from the innermost, native methods included. The thread is the caller's own, or stopped.
class StackWalk {
 public:
  explicit StackWalk(const Thread& thread);
  std::optional<StackEntry> next();
  // The one that next() has just described.
  const Frame& frame() const { return frame_[-1]; }

 private:
  const Frame* frame_;
  const Frame* end_;
  const CallRecord* record_ = nullptr;
  const CallSite* site_ = nullptr;
};

}  // namespace craton::vm
