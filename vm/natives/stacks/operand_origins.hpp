#pragma once

#include <bitset>
#include <deque>
#include <map>
#include <vector>

#include "classfile/bytecode.hpp"
#include "classfile/class_file.hpp"

namespace craton::vm::jdk {

// The instruction that produced a value. Null stands for a value that depends on the path taken.
struct Origin {
  classfile::Instruction instruction;
  const Origin* container = nullptr;  // The object of a getfield, or the array of a load.
  const Origin* index = nullptr;      // Of a load from an array.
  bool is_original_local = false;     // A load of a local that nothing has stored into since the method began.
};

// Follows values through a method's operand stack. Each instruction is looked at once, lowest first, so the cost is
// linear, and what a loop's later iterations would store is not seen.
class OperandOrigins {
 public:
  OperandOrigins(const classfile::Code& code, const classfile::ConstantPool& pool) : code_(code), pool_(pool) {}

  // The origin of the operand `depth` slots below the top just before the instruction at `bci`. Ask once.
  const Origin* find(uint32_t bci, size_t depth);

 private:
  static constexpr size_t kTrackedLocals = 64;

  struct State {
    std::vector<const Origin*> stack;
    std::bitset<kTrackedLocals> stored;
  };

  void flow_to(uint32_t bci, State state);
  void flow_on(const classfile::Instruction& instruction, State state);
  void execute(const classfile::Instruction& instruction, State& state);

  const classfile::Code& code_;
  const classfile::ConstantPool& pool_;
  std::map<uint32_t, State> pending_;
  std::vector<bool> visited_;
  std::deque<Origin> origins_;
};

}  // namespace craton::vm::jdk
