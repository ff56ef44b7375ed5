#pragma once

#include <atomic>
#include <map>
#include <unordered_map>

#include "ir/inlining/inliner.hpp"
#include "loops/polled_loop.hpp"
#include "support/result.hpp"
#include "vm/compiled/abi.hpp"

namespace craton::jit {

// What one compilation may assume.
struct Strategy {
  vm::EntryPoint* point = nullptr;
  bool prunes = true;           // Leave out what the interpreter has not been seen to do.
  bool is_early = true;         // As in ir::LoopProfile.
  bool stresses_exits = false;  // Deoptimise every so often for no reason.
  const std::unordered_map<const vm::Method*, size_t>* compiled_lines = nullptr;
  // By a loop's first instruction: whether a check ahead of it has ever failed. Compiled code points into it.
  std::map<const vm::Insn*, std::atomic<bool>>* failed_predicates = nullptr;

  bool starts_at_loop() const { return point->bci != vm::EntryPoint::kMethodStart; }
};

// A method, or its rest from some loop on, with its callees inlined and all that it names linked. A Param is the slot
// of the frame that it arrives in.
struct Unit {
  ir::Function fn;
  std::vector<ir::Inlining> inlinings;
  std::vector<vm::Exit> exits;  // By the immediate of a FrameState, whose operands fill the exit's buffer.
  std::vector<ir::LoopProfile> loops;
  std::vector<vm::Object*> constants;  // The code must keep these alive.
};

// Reads the heap, so it runs as Java code; it neither allocates there nor stops.
Result<Unit> build_unit(const Strategy& strategy);

}  // namespace craton::jit
