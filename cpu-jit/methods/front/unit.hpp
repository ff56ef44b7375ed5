#pragma once

#include <functional>
#include <map>

#include "ir/inlining/inliner.hpp"
#include "loops/polled_loop.hpp"
#include "support/result.hpp"
#include "vm/compiled/abi.hpp"
#include "vm/compiled/exit.hpp"

namespace craton::jit {

enum class Tier : uint8_t { Fast, Llvm };

// What one compilation may assume.
struct Strategy {
  vm::CompiledCode& code;
  Tier tier = Tier::Llvm;
  bool is_top_tier = true;      // No better code will follow, so this is the code that offload has to beat.
  bool prunes = true;           // Leave out what the interpreter has not been seen to do.
  bool is_early = true;         // As in ir::LoopProfile.
  bool stresses_exits = false;  // Deoptimise every so often for no reason.
  // Has the code invalidated by any later change_fact of that fact. False if it changes too often to be relied on.
  std::function<bool(const void* fact)> assume = {};

  vm::EntryPoint& point() const { return code.point; }
  bool starts_at_loop() const { return point().bci != vm::EntryPoint::kMethodStart; }
};

// A method, or its rest from some loop on, with its callees inlined and all that it names linked. A Param is the slot
// of the frame that it arrives in.
struct Unit {
  vm::CompiledCode* code;
  ir::Function fn;
  std::vector<ir::Inlining> inlinings;
  std::vector<vm::Exit> exits;  // By the immediate of a FrameState, whose operands are the exit's words.
  std::vector<ir::LoopProfile> loops;
  std::vector<vm::Object*> constants;  // The code must keep these alive.
  std::map<ir::Position, const vm::CallSite*> sites = {};

  bool starts_at_loop() const { return code->point.bci != vm::EntryPoint::kMethodStart; }
  // Wherever it is used, whatever has been checked.
  bool is_never_null(ir::ValueId object) const;
  // Whether a store of a reference must mark its card.
  bool needs_barrier(const ir::Inst& store) const;

  // These two add to the code's records.
  const vm::CallSite* site_at(ir::Position position);
  // `word_of` says where in the exit's buffer an operand of the state lies, unless it is a constant.
  uint32_t encode_exit(ir::ValueId state, const std::function<size_t(ir::ValueId)>& word_of);
};

// Reads the heap, so it runs as Java code; it neither allocates there nor stops.
Result<Unit> build_unit(const Strategy& strategy);

// The passes that both tiers start with. Afterwards loops are canonical.
void simplify_unit(Unit& unit);

}  // namespace craton::jit
