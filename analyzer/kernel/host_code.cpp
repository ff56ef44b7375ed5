#include "analyzer/kernel/host_code.hpp"

#include <algorithm>

namespace craton::analyzer {

HostId HostCode::import(const ir::Function& fn, ir::ValueId value) {
  for (std::vector<ir::ValueId> pending = {value}; !imported_.contains(value);) {
    const ir::Inst& inst = fn[pending.back()];
    const auto missing =
        std::ranges::find_if(inst.operands, [&](ir::ValueId each) { return !imported_.contains(each); });
    if (missing != inst.operands.end()) {
      pending.push_back(*missing);
      continue;
    }
    Step step = {
        {inst.op, inst.type, inst.operands.empty() ? ir::Type::Void : fn[inst.operands[0]].type, inst.immediate}, {}};
    std::ranges::transform(inst.operands, step.operands.begin(), [&](ir::ValueId each) { return imported_[each]; });
    imported_[pending.back()] = steps_.size();
    steps_.push_back(step);
    pending.pop_back();
  }
  return imported_[value];
}

void HostCode::equate(const ir::Function& fn, ir::ValueId value, ir::ValueId meaning) {
  const HostId id = import(fn, meaning);
  imported_[value] = id;
}

std::vector<ir::Bits> HostCode::run(const Frame& frame) const {
  std::vector<ir::Bits> results(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    const auto& [operation, ids] = steps_[i];
    const ir::Bits operands[] = {results[ids[0]], results[ids[1]], results[ids[2]]};
    switch (operation.op) {
      case ir::Op::Const: results[i] = operation.immediate; break;
      case ir::Op::Param: results[i] = ir::truncated(operation.result, frame.slots[operation.immediate]); break;
      case ir::Op::Length: results[i] = operands[0] == 0 ? 0 : frame.array_length(operands[0]); break;
      default: results[i] = ir::evaluate(operation, operands);
    }
  }
  return results;
}

std::vector<FrameInput> HostCode::inputs() const {
  std::vector<FrameInput> inputs;
  for (HostId id = 0; id < steps_.size(); ++id) {
    const ir::Operation& operation = steps_[id].operation;
    if (operation.op != ir::Op::Param) continue;
    const auto measures = [&](const Step& step) {
      return step.operation.op == ir::Op::Length && step.operands[0] == id;
    };
    inputs.push_back(
        {static_cast<uint32_t>(operation.immediate), operation.result, std::ranges::any_of(steps_, measures)});
  }
  return inputs;
}

std::vector<bool> HostCode::follows_from(std::span<const uint32_t> slots) const {
  std::vector<bool> follows;
  follows.reserve(steps_.size());
  for (const auto& [operation, operands] : steps_) {
    follows.push_back(operation.op == ir::Op::Param
                          ? std::ranges::count(slots, operation.immediate) != 0
                          : std::all_of(operands.begin(), operands.begin() + info(operation.op).operands,
                                        [&](HostId operand) -> bool { return follows[operand]; }));
  }
  return follows;
}

}  // namespace craton::analyzer
