#include "offload-cache/gpu/resident/evaluator.hpp"

#include <algorithm>
#include <array>

#include "ir/core/evaluator.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "support/assert.hpp"
#include "vm/runtime/class.hpp"

namespace craton::offload {

using ir::Bits;
using ir::Op;

std::vector<Bits> evaluate_plan(const analyzer::KernelPlan& plan, const analyzer::Binding& binding) {
  std::vector<Bits> partials(plan.reductions.size());
  std::ranges::transform(plan.reductions, partials.begin(), analyzer::identity_of);
  std::array<int64_t, analyzer::kMaxDimensions> point = {};
  const std::function input = [&](const ir::Operation& operation, const ir::Operands& operands) -> Bits {
    switch (operation.op) {
      case Op::Param: return binding.scalars[operation.immediate];
      case Op::Array: return binding.buffer_of[operation.immediate];
      case Op::GridIndex: return point[operation.immediate];
      case Op::Accumulator: return partials[operation.immediate];
      case Op::Update: return 0;  // A histogram is never resident, so the launch itself has delivered its bins.
      default: break;
    }
    CRATON_ASSERT(operation.op == Op::Load || operation.op == Op::Store, "a plan's body has no other op");
    const auto element = static_cast<ir::Element>(operation.immediate);
    std::byte* const place = java_elements(binding.buffers[operands[0]]) + operands[1] * classfile::size_of(element);
    if (operation.op == Op::Store) vm::store_value(element, place, vm::Slot::of(operands[2]));
    return ir::truncated(operation.result, vm::load_value(element, place).bits);
  };
  std::vector<Bits> values(plan.body.insts.size());
  const auto end = std::ranges::find(plan.body.insts, Op::Return, &ir::Inst::op);
  const auto& trips = binding.grid.trips;
  for (point[0] = 0; point[0] < trips[0]; ++point[0]) {
    for (point[1] = 0; point[1] < trips[1]; ++point[1]) {
      for (point[2] = 0; point[2] < trips[2]; ++point[2]) {
        if (!ir::execute(plan.body, values, input)) continue;
        for (size_t i = 0; i < partials.size(); ++i) partials[i] = values[end->operands[i]];
      }
    }
  }
  return partials;
}

}  // namespace craton::offload
