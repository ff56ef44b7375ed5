#include "loops/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "ir/core/term.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"
#include "loops/strides.hpp"
#include "support/assert.hpp"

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

void jam(Function& body, uint32_t dimension, int copies) {
  const auto is_copy_index = [&](ValueId value) {
    return body[value].op == Op::CopyIndex && body[value].immediate == dimension;
  };
  const std::vector<bool> differs = reached_from(body, is_copy_index);
  // A phi needs the copies of later values, so all are numbered before any is given its operands.
  std::vector<std::vector<ValueId>> copies_of(differs.size());
  for (Block& block : body.blocks) {
    for (const ValueId value : std::exchange(block.insts, {})) {
      CRATON_ASSERT(!differs[value] || body[value].op != Op::Branch, "copies that run in lock step branch alike");
      std::vector<ValueId>& made = copies_of[value] = {value};
      while (differs[value] && body[value].op != Op::Return && std::ssize(made) < copies) {
        made.push_back(body.insts.size());
        body.insts.push_back(Inst(body[value]));
      }
      block.insts.insert(block.insts.end(), made.begin(), made.end());
    }
  }
  for (const std::vector<ValueId>& made : copies_of) {
    for (int copy = 0; copy < std::ssize(made); ++copy) {
      Inst& inst = body[made[copy]];
      if (is_copy_index(made[copy])) {
        inst.op = Op::Const;
        inst.immediate = copy;
      }
      for (const ValueId operand : std::exchange(inst.operands, {})) {
        for (int i = copy; i < (inst.op == Op::Return ? copies : copy + 1); ++i) {
          inst.operands.push_back(copies_of[operand][differs[operand] ? i : 0]);
        }
      }
    }
  }
}

void unroll_and_jam(Function& body, uint32_t dimension, int copies) {
  CRATON_ASSERT(can_jam(body, dimension), "a repeated point must change nothing");
  const size_t originals = body.insts.size();
  const Cursor cursor = {body, kEntry, 0};
  const auto builtin = [&](Op op) { return Term(cursor, body.add(kEntry, {op, Type::Int, {}, dimension})); };
  const Term first = builtin(Op::GridIndex);
  const Term copy = builtin(Op::CopyIndex);
  // In this order nothing overflows.
  const Term onward = first + min(builtin(Op::GridEnd) - 1 - first, copy);
  const ValueId index = select(copy == 0, first, onward).value(cursor);
  for (ValueId value = 0; value < originals; ++value) {
    if (body[value].op == Op::GridIndex && body[value].immediate == dimension) body.replace_uses(value, index);
  }
  body.bring_forward(kEntry, [&](ValueId value) { return value >= originals; });
  step("jam", body, [&](Function&) { jam(body, dimension, copies); });
  optimize(body);
}

}  // namespace craton::ir
