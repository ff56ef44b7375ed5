#include "ir/core/evaluator.hpp"

#include <algorithm>

#include "support/assert.hpp"

namespace craton::ir {
namespace {

bool passes(Op check, const Operands& operands) {
  if (check == Op::CheckBounds) return static_cast<uint32_t>(operands[0]) < static_cast<uint32_t>(operands[1]);
  return operands[0] != 0;
}

}  // namespace

Operation operation_of(const Function& fn, const Inst& inst) {
  return {inst.op, inst.type, inst.operands.empty() ? Type::Void : fn[inst.operands[0]].type, inst.immediate};
}

Expressions::Id Expressions::import(const Function& fn, ValueId value) {
  for (std::vector<ValueId> pending = {value}; !imported_.contains(value);) {
    const Inst& inst = fn[pending.back()];
    if (inst.effect() != Effect::Pure) return kNone;
    const auto missing = std::ranges::find_if(inst.operands, [&](ValueId each) { return !imported_.contains(each); });
    if (missing != inst.operands.end()) {
      pending.push_back(*missing);
      continue;
    }
    Step step = {operation_of(fn, inst)};
    std::ranges::transform(inst.operands, step.operands.begin(), [&](ValueId each) { return imported_[each]; });
    equate(pending.back(), append(step));
    pending.pop_back();
  }
  return imported_[value];
}

Expressions::Id Expressions::append(const Step& step) {
  steps_.push_back(step);
  return steps_.size() - 1;
}

std::vector<bool> Expressions::need(const std::function<bool(const Operation&)>& picks) const {
  std::vector<bool> needs;
  needs.reserve(steps_.size());
  for (const auto& [operation, ids] : steps_) {
    const bool is_input = operation.op != Op::Const && !is_arithmetic(operation.op);
    needs.push_back((is_input && picks(operation)) ||
                    std::any_of(ids.begin(), ids.begin() + info(operation.op).operands,
                                [&](Id operand) -> bool { return needs[operand]; }));
  }
  return needs;
}

bool execute(const Function& fn, std::span<Bits> values,
             const std::function<Bits(const Operation&, const Operands&)>& input) {
  std::vector<Bits> arriving;  // Phis take their values all at once.
  for (BlockId block = kEntry;;) {
    const std::vector<ValueId>& insts = fn.blocks[block].insts;
    for (size_t i = 0; i < arriving.size(); ++i) values[insts[i]] = arriving[i];
    for (size_t i = arriving.size(); i + 1 < insts.size(); ++i) {
      const Inst& inst = fn[insts[i]];
      Operands operands = {};
      CRATON_ASSERT(inst.operands.size() <= operands.size(), "only a phi and a Return have more operands");
      std::ranges::transform(inst.operands, operands.begin(), [&](ValueId operand) { return values[operand]; });
      if (inst.effect() != Effect::Throws) {
        values[insts[i]] = evaluate(operation_of(fn, inst), operands, input);
      } else if (!passes(inst.op, operands)) {
        return false;
      }
    }
    const Inst& last = fn.terminator(block);
    if (last.op == Op::Return) return true;
    const BlockId next = fn.blocks[block].successors[last.op == Op::Branch && values[last.operands[0]] == 0 ? 1 : 0];
    arriving.clear();
    for (const ValueId phi : fn.blocks[next].insts) {
      if (fn[phi].op != Op::Phi) break;
      arriving.push_back(values[fn.incoming(phi, block)]);
    }
    block = next;
  }
}

}  // namespace craton::ir
