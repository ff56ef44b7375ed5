#include "loops/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

int64_t divide_up(int64_t x, int64_t y) { return (x + y - 1) / y; }

}  // namespace

Schedule::Schedule(uint32_t dimensions) : order(dimensions) { std::iota(order.begin(), order.end(), 0); }

void Schedule::move_innermost(uint32_t dimension) {
  std::erase(order, dimension);
  order.push_back(dimension);
}

// An inner dimension is cut only once the outer ones are down to single steps.
Tiling::Tiling(const Sizes& trips, const Schedule& schedule, int64_t wanted) : trips_(trips), schedule_(schedule) {
  for (const uint32_t d : schedule.order) {
    const int64_t steps = divide_up(trips[d], schedule.step[d]);
    sizes_[d] = divide_up(steps, wanted) * schedule.step[d];
    counts_[d] = divide_up(trips[d], sizes_[d]);
    wanted = divide_up(wanted, steps);
  }
}

Tile Tiling::operator[](int64_t index) const {
  Tile tile = {{0, 0, 0}, {1, 1, 1}};
  for (const auto d : std::views::reverse(schedule_.order)) {
    const int64_t begin = index % counts_[d] * sizes_[d];
    tile.begin[d] = begin;
    tile.end[d] = std::min(begin + sizes_[d], trips_[d]);
    index /= counts_[d];
  }
  return tile;
}

std::vector<bool> depends_on(const Function& body, std::optional<uint32_t> dimension) {
  std::vector<bool> depends(body.insts.size());
  for (bool changed = dimension.has_value(); std::exchange(changed, false);) {
    for (ValueId value = 0; value < depends.size(); ++value) {
      const Inst& inst = body[value];
      const bool is_index = inst.op == Op::GridIndex && inst.immediate == dimension;
      if (depends[value]) continue;
      depends[value] = is_index || std::ranges::any_of(inst.operands, [&](ValueId v) -> bool { return depends[v]; });
      changed |= depends[value];
    }
  }
  return depends;
}

// A reduction would count a repeated point twice.
bool can_jam(const Function& body, uint32_t dimension) {
  const std::vector<bool> varies = depends_on(body, dimension);
  for (ValueId value = 0; value < varies.size(); ++value) {
    const Inst& inst = body[value];
    if (inst.effect() == Effect::Throws || inst.op == Op::Accumulator) return false;
    if (inst.effect() == Effect::Ends && varies[value]) return false;
  }
  return true;
}

void unroll_and_jam(Function& body, uint32_t dimension, int copies, int64_t last_parameter) {
  const std::vector<bool> varies = depends_on(body, dimension);
  std::vector<ValueId> copied;
  for (ValueId value = 0; value < varies.size(); ++value) {
    if (varies[value]) copied.push_back(value);
  }
  const ValueId last = body.add_before(body.blocks[kEntry].insts[0], {Op::Param, Type::Int, {}, last_parameter});
  for (int copy = 1; copy < copies; ++copy) {
    std::vector<ValueId> twin(varies.size());
    for (const ValueId value : copied) {
      const auto add = [&](Op op, ValueId x, ValueId y) { return body.add_before(value, {op, Type::Int, {x, y}}); };
      twin[value] = body.add_before(value, body[value]);
      if (body[value].op != Op::GridIndex) continue;
      // In this order nothing overflows.
      const ValueId room = add(Op::Sub, last, twin[value]);
      twin[value] = add(Op::Add, twin[value], add(Op::Min, room, body.add_constant(Type::Int, copy)));
    }
    for (const ValueId value : copied) {
      if (body[value].op == Op::GridIndex) continue;
      for (ValueId& operand : body[twin[value]].operands) operand = varies[operand] ? twin[operand] : operand;
    }
  }
  optimize(body);
}

}  // namespace craton::ir
