#include "offload-cache/gpu/resident/evaluator.hpp"

#include <algorithm>
#include <array>

#include "offload-cache/kernels/write_back.hpp"

namespace craton::offload {
namespace {

using ir::Bits;
using ir::Element;
using ir::Op;

// Calls `visit` with the element as an integer that widens as Bits do.
template <typename Visit>
void with_element(std::byte* elements, Bits index, Element element, const Visit& visit) {
  switch (element) {
    case Element::Boolean:
    case Element::Byte: return visit(reinterpret_cast<int8_t*>(elements)[index]);
    case Element::Char: return visit(reinterpret_cast<uint16_t*>(elements)[index]);
    case Element::Short: return visit(reinterpret_cast<int16_t*>(elements)[index]);
    case Element::Int: return visit(reinterpret_cast<int32_t*>(elements)[index]);
    case Element::Float: return visit(reinterpret_cast<uint32_t*>(elements)[index]);
    default: return visit(reinterpret_cast<int64_t*>(elements)[index]);
  }
}

class Evaluator {
 public:
  Evaluator(const analyzer::KernelPlan& plan, const analyzer::Binding& binding)
      : plan_(plan), fn_(plan.body), binding_(binding), values_(fn_.insts.size()) {}

  void run_point(const std::array<int64_t, analyzer::kMaxDimensions>& point) {
    for (ir::BlockId block = ir::kEntry;;) {
      for (const ir::ValueId value : fn_.blocks[block].insts) {
        if (!step(fn_[value], values_[value], point)) return;
      }
      const ir::Inst& last = fn_.terminator(block);
      const bool is_second = last.op == Op::Branch && values_[last.operands[0]] == 0;
      const ir::BlockId next = fn_.blocks[block].successors[is_second ? 1 : 0];
      enter(next, block);
      block = next;
    }
  }

 private:
  // Phis take their values all at once.
  void enter(ir::BlockId block, ir::BlockId from) {
    const std::vector<ir::ValueId>& insts = fn_.blocks[block].insts;
    incoming_.clear();
    for (size_t i = 0; fn_[insts[i]].op == Op::Phi; ++i) incoming_.push_back(values_[fn_.incoming(insts[i], from)]);
    for (size_t i = 0; i < incoming_.size(); ++i) values_[insts[i]] = incoming_[i];
  }

  // False once the point has ended.
  bool step(const ir::Inst& inst, Bits& result, const std::array<int64_t, analyzer::kMaxDimensions>& point) {
    if (inst.op == Op::Return) return false;
    if (inst.op == Op::Phi || inst.effect() == ir::Effect::Ends) return true;
    std::array<Bits, 3> operands = {};
    std::ranges::transform(inst.operands, operands.begin(), [&](ir::ValueId operand) { return values_[operand]; });
    const auto access = [&](const auto& visit) {
      with_element(java_elements(binding_.buffers[operands[0]]), operands[1], inst.element(), visit);
    };
    switch (inst.op) {
      case Op::Const: result = inst.immediate; break;
      case Op::Param:
        result = inst.type == ir::Type::Ref ? binding_.buffer_of[inst.immediate] : binding_.scalars[inst.immediate];
        break;
      case Op::GridIndex: result = point[inst.immediate]; break;
      case Op::Accumulator: result = analyzer::identity_of(plan_.reductions[inst.immediate]); break;
      case Op::Load: access([&](auto& element) { result = element; }); break;
      case Op::Store: access([&]<typename T>(T& element) { element = static_cast<T>(operands[2]); }); break;
      case Op::CheckBounds: return static_cast<uint32_t>(operands[0]) < static_cast<uint32_t>(operands[1]);
      case Op::CheckZero: return operands[0] != 0;
      default:
        result = ir::evaluate({inst.op, inst.type, fn_[inst.operands[0]].type, inst.immediate},
                              std::span(operands).first(inst.operands.size()));
    }
    return true;
  }

  const analyzer::KernelPlan& plan_;
  const ir::Function& fn_;
  const analyzer::Binding& binding_;
  std::vector<Bits> values_;
  std::vector<Bits> incoming_;
};

}  // namespace

void evaluate_plan(const analyzer::KernelPlan& plan, const analyzer::Binding& binding) {
  Evaluator evaluator(plan, binding);
  const auto& trips = binding.grid.trips;
  for (int64_t i = 0; i < trips[0]; ++i) {
    for (int64_t j = 0; j < trips[1]; ++j) {
      for (int64_t k = 0; k < trips[2]; ++k) evaluator.run_point({i, j, k});
    }
  }
}

}  // namespace craton::offload
