#include "vm/natives/stacks/operand_origins.hpp"

#include <utility>

namespace craton::vm::jdk {
namespace {

using classfile::Flow;
using classfile::Instruction;
using classfile::Opcode;

bool is_between(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }

}  // namespace

const Origin* OperandOrigins::find(uint32_t bci, size_t depth) {
  visited_.resize(code_.bytecode.size());
  flow_to(0, {});
  for (const classfile::ExceptionHandler& handler : code_.handlers) flow_to(handler.handler, {{nullptr}, {}});
  while (!pending_.empty()) {
    auto next = pending_.extract(pending_.begin());
    State& state = next.mapped();
    if (next.key() == bci) return depth < state.stack.size() ? state.stack.rbegin()[depth] : nullptr;
    visited_[next.key()] = true;
    const Instruction instruction = classfile::decode(code_.bytecode, next.key());
    // Code before version 51 may have handlers that cannot run, and that no verifier has looked at.
    if (std::cmp_greater(classfile::stack_effect(instruction, pool_).pops, state.stack.size())) continue;
    execute(instruction, state);
    flow_on(instruction, std::move(state));
  }
  return nullptr;
}

void OperandOrigins::flow_to(uint32_t bci, State state) {
  if (bci >= visited_.size() || visited_[bci]) return;
  const auto found = pending_.find(bci);
  if (found == pending_.end()) {
    pending_.emplace(bci, std::move(state));
    return;
  }
  State& merged = found->second;
  merged.stored |= state.stored;
  for (size_t i = 0; i < merged.stack.size(); ++i) {
    if (i >= state.stack.size() || merged.stack[i] != state.stack[i]) merged.stack[i] = nullptr;
  }
}

void OperandOrigins::flow_on(const Instruction& instruction, State state) {
  const Flow flow = info(instruction.opcode).flow;
  if (flow == Flow::Leave) return;
  if (flow == Flow::Switch) {
    for (const classfile::SwitchCase& entry : switch_cases(code_.bytecode, instruction)) flow_to(entry.target, state);
  }
  if (flow != Flow::Next) flow_to(instruction.target, state);
  if (flow == Flow::Subroutine) state.stack.pop_back();
  if (flow != Flow::Goto && flow != Flow::Switch) flow_to(instruction.next, std::move(state));
}

void OperandOrigins::execute(const Instruction& instruction, State& state) {
  std::vector<const Origin*>& stack = state.stack;
  const Opcode opcode = instruction.opcode;
  const auto [pops, pushes] = classfile::stack_effect(instruction, pool_);
  if (opcode == Opcode::Checkcast) return;
  if (opcode == Opcode::Swap) return std::swap(stack.rbegin()[0], stack.rbegin()[1]);
  if (is_between(opcode, Opcode::Dup, Opcode::Dup2X2)) {
    const std::vector<const Origin*> copied(stack.end() - (pushes - pops), stack.end());
    stack.insert(stack.end() - pops, copied.begin(), copied.end());
    return;
  }

  Origin& origin = origins_.emplace_back(Origin{instruction});
  if (is_between(opcode, Opcode::Istore, Opcode::Astore)) {
    for (size_t local = instruction.index; local < kTrackedLocals && std::cmp_less(local, instruction.index + pops);
         ++local) {
      state.stored.set(local);
    }
  } else if (is_between(opcode, Opcode::Iload, Opcode::Aload)) {
    origin.is_original_local = instruction.index < kTrackedLocals && !state.stored[instruction.index];
  } else if (is_between(opcode, Opcode::Iaload, Opcode::Saload)) {
    origin.index = stack.rbegin()[0];
    origin.container = stack.rbegin()[1];
  } else if (opcode == Opcode::Getfield) {
    origin.container = stack.back();
  }
  stack.resize(stack.size() - pops);
  stack.insert(stack.end(), pushes, &origin);
}

}  // namespace craton::vm::jdk
