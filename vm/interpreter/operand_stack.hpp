#pragma once

#include <vector>

#include "vm/interpreter/assembler.hpp"

namespace craton::vm {

// The operand stack as translation sees it. Each position has a home slot in the frame, but a load or a constant is
// not copied there until it must be: most instructions can read their operands wherever they are.
class OperandStack {
 public:
  struct Operand {
    uint16_t home;
    uint16_t slot;  // Where the value is, unless it is a constant.
    bool is_constant = false;
    Slot constant{};

    bool is_at_home() const { return !is_constant && slot == home; }
  };

  OperandStack(Assembler& assembler, uint16_t first_home) : assembler_(assembler), first_home_(first_home) {}

  uint16_t depth() const { return operands_.size(); }
  uint16_t next_home() const { return first_home_ + depth(); }

  // Starts afresh with everything at home, as it is at a label.
  void reset(int depth) {
    operands_.clear();
    push_at_home(depth);
  }

  // `width` is in slots. Returns the first home.
  uint16_t push_at_home(int width) {
    const uint16_t first = next_home();
    for (int i = 0; i < width; ++i) operands_.push_back({next_home(), next_home()});
    return first;
  }
  void push_local(uint16_t local, int width) { top(push_at_home(width)).slot = local; }
  void push_constant(Slot value, int width) {
    Operand& operand = top(push_at_home(width));
    operand.is_constant = true;
    operand.constant = value;
  }

  Operand pop(int width = 1) {
    const Operand operand = operands_[depth() - width];
    operands_.resize(depth() - width);
    return operand;
  }
  // A slot that holds a popped operand.
  uint16_t slot_of(Operand operand) {
    if (operand.is_constant) settle(operand);
    return operand.slot;
  }
  uint16_t pop_slot(int width = 1) { return slot_of(pop(width)); }
  uint16_t peek_slot() {
    if (operands_.back().is_constant) settle(operands_.back());
    return operands_.back().slot;
  }
  // Settles everything, pops a run of slots, and returns where it starts.
  uint16_t pop_arguments(int slots) {
    settle_all();
    operands_.resize(depth() - slots);
    return next_home();
  }

  void settle_all() {
    for (Operand& operand : operands_) settle(operand);
  }
  // Call it before the local changes.
  void settle_copies_of(uint16_t local) {
    for (Operand& operand : operands_) {
      if (!operand.is_constant && operand.slot == local) settle(operand);
    }
  }

  // The dup family: copies the top `count` slots to below the `skipped` that lie under them.
  void duplicate(int count, int skipped) {
    if (skipped == 0) {
      // The copy may refer to the original's home, which cannot change before the copy is popped.
      for (int i = 0; i < count; ++i) {
        Operand copy = operands_[depth() - count];
        copy.home = next_home();
        operands_.push_back(copy);
      }
      return;
    }
    const uint16_t first = pop_arguments(count + skipped);
    for (int i = count + skipped; i-- > 0;) assembler_.emit_move(first + count + i, first + i);
    for (int i = 0; i < count; ++i) assembler_.emit_move(first + i, first + count + skipped + i);
    push_at_home(2 * count + skipped);
  }

 private:
  Operand& top(uint16_t home) { return operands_[home - first_home_]; }

  void settle(Operand& operand) {
    if (operand.is_constant) {
      assembler_.emit({.op = Op::Constant, .a = operand.home, .constant = operand.constant});
    } else if (operand.slot != operand.home) {
      assembler_.emit_move(operand.home, operand.slot);
    }
    operand = {operand.home, operand.home};
  }

  Assembler& assembler_;
  uint16_t first_home_;
  std::vector<Operand> operands_;
};

}  // namespace craton::vm
