#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "classfile/bytecode.hpp"
#include "vm/verifier/types.hpp"

namespace craton::vm::verifier {

// One method under verification, and the passes over it.
struct Method {
  const classfile::ClassFile& file;
  const classfile::MethodInfo& info;
  const classfile::Code& code;
  Types& types;
  Budget& budget;
  std::vector<bool> starts = {};    // By bci, and true for the end of the code.
  std::optional<uint32_t> at = {};  // The instruction that a failure is about.

  uint32_t size() const { return static_cast<uint32_t>(code.bytecode.size()); }
  bool is_instruction(size_t bci) const { return bci < size() && starts[bci]; }
  classfile::Instruction decode(uint32_t bci) const { return classfile::decode(code.bytecode, bci); }
  Slot caught_by(const classfile::ExceptionHandler& handler) const {
    return handler.catch_type == 0 ? types.throwable() : types.of_class_entry(handler.catch_type);
  }

  // Calls `visit` with each bci that a branch or a switch can jump to.
  template <typename Visit>
  void for_each_target(const classfile::Instruction& instruction, Visit&& visit) const {
    const classfile::Flow flow = classfile::info(instruction.opcode).flow;
    if (flow == classfile::Flow::Next || flow == classfile::Flow::Leave) return;
    visit(static_cast<uint32_t>(instruction.target));
    if (flow != classfile::Flow::Switch) return;
    for (const auto& [key, target] : switch_cases(code.bytecode, instruction)) visit(target);
  }
};

inline bool covers(const classfile::ExceptionHandler& handler, uint32_t bci) {
  return bci >= handler.start && bci < handler.end;
}

// The static constraints (JVMS 4.9.1), which hold for reachable and unreachable code alike. Fills in `starts`; every
// other pass relies on this one.
void check_static_constraints(Method& method);

Frame entry_frame(const Method& method);

// Checks an instruction's operands in `frame` and leaves its results there; where control goes is the caller's affair.
// Returns whether it initialised an object, which changes locals although the instruction may yet throw.
bool execute(const Method& method, const classfile::Instruction& instruction, Frame& frame);

struct DeclaredFrame {
  uint32_t bci;
  Frame frame;
};

// The method's StackMapTable, in order of bci.
std::vector<DeclaredFrame> read_stack_map(const Method& method, const Frame& entry);

// Verification by type checking (JVMS 4.10.1), and by type inference (4.10.2), which also gives the depth of the
// stack after each jsr that returns.
void check_types(Method& method);
std::map<uint32_t, int32_t> infer_types(Method& method);

}  // namespace craton::vm::verifier
