#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "vm/runtime/code.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::vm {

// Collects a method's instructions, merges neighbours where it can, and routes jumps.
class Assembler {
 public:
  Assembler(Method& method, std::span<LoopSite* const> loops);

  // Attributes what follows to this bytecode.
  void begin_bytecode(Origin origin) { origin_ = origin; }
  // Makes the current bytecode a jump target. `falls_from` is the bytecode that runs into it, if one does.
  void place_label(std::optional<uint32_t> falls_from, bool starts_loop);

  Insn& emit(Insn insn);
  // The same, for an instruction whose only use of `a` is to write its result there.
  Insn& emit_result(Insn insn);
  // If the last instruction computed `from`, has it write to `to` instead.
  bool redirect_result(uint16_t from, uint16_t to);
  void emit_move(uint16_t to, uint16_t from);

  // `from` is the bytecode that jumps.
  void emit_jump(Insn insn, uint32_t from, uint32_t target);
  void emit_goto(uint32_t from, uint32_t target);

  std::unique_ptr<Translation> finish();

 private:
  struct Edge {
    uint32_t insn;
    uint32_t from;
    uint32_t target;
  };

  void emit_tick(int32_t bci);
  LoopSite* loop_at(uint32_t bci) const;
  bool continues_loop(uint32_t from, uint32_t target) const;
  // The last instruction, unless a label follows it.
  Insn* mergeable();

  Method& method_;
  std::span<LoopSite* const> loops_;
  std::unique_ptr<Translation> out_ = std::make_unique<Translation>();
  std::vector<uint32_t> label_positions_;
  std::vector<Edge> edges_;
  Origin origin_{};
  size_t last_label_ = 0;
  bool last_has_result_ = false;
};

}  // namespace craton::vm
