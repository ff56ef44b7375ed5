#include "analyzer/plan/table_layout.hpp"

#include <algorithm>
#include <cmath>

namespace craton::analyzer {
namespace {

using ir::LoopId;

constexpr double kTripsOfInnerLoop = 16;

// An inner loop whose bounds move, as in a triangle, still goes over much the same values.
bool moves_with(const LoopNest& nest, ir::ValueId value, LoopId loop, int depth = 6) {
  if (!nest.contains(loop, value)) return false;
  if (!ir::is_integer(nest.fn[value].type) || depth == 0) return true;
  return std::ranges::any_of(nest.forms[value].terms, [&](const auto& term) {
    const auto [kind, id] = term.first;
    if (kind == Variable::Kind::Counter) return id == loop;
    const ir::Inst& inst = nest.fn[id];
    if (inst.op == ir::Op::Phi) return nest.loops.innermost(inst.block) == loop;
    return std::ranges::any_of(inst.operands,
                               [&](ir::ValueId each) { return moves_with(nest, each, loop, depth - 1); });
  });
}

// Whether some loop around the access takes it over the same elements again.
bool is_reused(const LoopNest& nest, const ir::Inst& access) {
  for (LoopId loop = nest.loops.innermost(access.block); loop != ir::kNoLoop; loop = nest.loops[loop].parent) {
    const std::optional<ir::CountedLoop>& counted = nest.limits[loop].counted;
    const bool is_short = counted && std::abs(nest.fn.constant(counted->bound).value_or(INT32_MAX)) < 8 &&
                          nest.fn.constant(counted->counter.start);
    if (!is_short && !moves_with(nest, access.operands[1], loop)) return true;
  }
  return false;
}

// Whether data or a division pick the row, so that each lane would first have to gather its own.
bool picks_row(const LoopNest& nest, const ir::Inst& access, ir::ValueId pitch) {
  const Form& subscript = nest.forms[access.operands[1]];
  return std::ranges::any_of((subscript - subscript.given(pitch, 0)).terms, [&](const auto& term) {
    return term.first.kind == Variable::Kind::Opaque && nest.fn[term.first.id].op != ir::Op::Phi;
  });
}

}  // namespace

std::vector<TableSlot> lay_out_tables(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                      const std::vector<GridLoop>& grid, std::span<const TableSlot> tables,
                                      KernelPlan& plan) {
  const Variable neighbour = Variable::counter(grid[plan.contiguous_dimension].loop);
  std::vector<TableSlot> in_place;
  for (ArrayArgument& argument : plan.arrays) {
    const auto table = std::ranges::find(tables, argument.slot, &TableSlot::slot);
    if (table == tables.end()) continue;
    const ir::ValueId pitch = table->pitch ? find_parameter(nest.fn, *table->pitch) : ir::kNoValue;
    bool has_reuse = false;
    bool is_spread = !table->pitch || table->is_transposed;
    for (const MemoryOp& each : memory_ops) {
      const ir::Inst& access = nest.fn[each.inst];
      if (nest.fn[access.operands[0]].immediate != argument.slot) continue;
      has_reuse |= is_reused(nest, access);
      is_spread |= !argument.written && picks_row(nest, access, pitch);
      const LoopId loop = nest.loops.innermost(access.block);
      // A grid's own tiles deal with a table that is merely read across.
      if (pitch == ir::kNoValue || loop == ir::kNoLoop || (grid.size() > 1 && loop == grid.back().loop)) continue;
      const Form stride = {nest.forms[access.operands[1]].coefficient(neighbour)};
      const Form along_row = stride.given(pitch, 0);
      const int gain = (stride != along_row ? 1 : 0) - (along_row != Form{} ? 1 : 0);
      argument.gain_of_transposing += gain * std::pow(kTripsOfInnerLoop, nest.loops[loop].depth);
    }
    argument.is_packed = has_reuse && table->is_transposed;
    if (!has_reuse || !is_spread) in_place.push_back(*table);
  }
  return in_place;
}

}  // namespace craton::analyzer
