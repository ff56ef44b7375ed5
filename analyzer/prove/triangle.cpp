#include "analyzer/prove/triangle.hpp"

#include <algorithm>
#include <cstdlib>

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::ValueId;

// So small that i plus or minus it does not wrap in any square that the binder accepts.
constexpr int64_t kLargestOffset = 1 << 20;

// An access at base + row * i + column * j.
struct Cell {
  uint32_t access;
  ValueId j;
  bool is_below;  // j <= i; otherwise j >= i.
  Polynomial base;
  Polynomial row;
  Polynomial column;
};

// `value` - i, if that is a small constant.
std::optional<int64_t> offset_from(const LoopNest& nest, ValueId i, ValueId value) {
  const Form difference = nest.forms[value] - nest.forms[i];
  const std::optional<int64_t> offset = difference.terms.empty() ? difference.base.as_constant() : std::nullopt;
  return offset && std::abs(*offset) <= kLargestOffset ? offset : std::nullopt;
}

// Whether j <= i in `block`, or j >= i, if its loop ensures either. Counting by one up to a bound, j cannot wrap before
// it has taken a value that the binder refuses.
std::optional<bool> is_below(const LoopNest& nest, ValueId i, ValueId j, BlockId block) {
  const ir::LoopId loop = nest.loops.innermost(nest.fn[j].block);
  if (loop == ir::kNoLoop || !nest.limits[loop].counted) return std::nullopt;
  const ir::CountedLoop& counted = *nest.limits[loop].counted;
  if (counted.counter.phi != j || !ir::counts_by_one(nest.fn, counted) || nest.fn[j].type != ir::Type::Int ||
      !nest.is_past_test(loop, block)) {
    return std::nullopt;
  }
  const bool ascends = ir::ascends(counted.condition);
  const int64_t direction = ascends ? 1 : -1;
  const std::optional<int64_t> start = offset_from(nest, i, counted.counter.start);
  if (start && *start * direction >= 0) return !ascends;
  const std::optional<int64_t> bound = offset_from(nest, i, counted.bound);
  if (bound && *bound * direction <= (ir::is_inclusive(counted.condition) ? 0 : 1)) return ascends;
  return std::nullopt;
}

std::optional<Cell> as_cell(const LoopNest& nest, ValueId i, const ir::Inst& inst, uint32_t access) {
  const Form& form = nest.forms[inst.operands[1]];
  const Polynomial direction = nest.forms[i].coefficient(Variable::counter(kRoot));
  if (form.terms.size() != 2 || std::abs(int64_t{direction.as_constant().value_or(0)}) != 1) return std::nullopt;
  const auto& [j, column] = *form.terms.rbegin();
  const Polynomial row = form.coefficient(Variable::counter(kRoot)) * direction;
  if (j.kind != Variable::Kind::Opaque || row.is_zero()) return std::nullopt;
  const std::optional<bool> side = is_below(nest, i, j.id, inst.block);
  if (!side) return std::nullopt;
  return Cell{access, j.id, *side, form.base - nest.forms[i].base * row, row, column};
}

// Whether an access is at base + (row + column) * i. That is the cell with j = i, which lies in either triangle.
bool is_on_diagonal(const LoopNest& nest, ValueId i, const ir::Inst& inst, const Cell& cell) {
  return nest.forms[inst.operands[1]] == Form{cell.base} + nest.forms[i] * (cell.row + cell.column);
}

}  // namespace

void find_transposed_pairs(LoopNest& nest, const std::vector<MemoryOp>& memory_ops, RangeBuilder& ranges,
                           Footprint& footprint) {
  const ValueId i = nest.limits[kRoot].counted->counter.phi;
  if (nest.fn[i].type != ir::Type::Int) return;
  std::vector<Cell> cells;
  for (uint32_t access = 0; access < memory_ops.size(); ++access) {
    if (std::optional<Cell> cell = as_cell(nest, i, nest.fn[memory_ops[access].inst], access))
      cells.push_back(*std::move(cell));
  }
  const auto range_of_j = [&](const Cell& cell) {
    return ranges.range_in(cell.j, nest.limits[nest.loops.innermost(nest.fn[cell.j].block)].counted->body);
  };
  const auto on_host = [&](const Polynomial& each) { return footprint.code.import(nest.fn, nest.materialize(each)); };
  const auto add = [&](const Cell& a, uint32_t other, const Cell& b) {
    footprint.transposed_pairs.push_back(
        {{std::min(a.access, other), std::max(a.access, other)},
         on_host(a.row),
         on_host(a.column),
         {ranges.range_in(i, nest.loops[kRoot].header), range_of_j(a), range_of_j(b)}});
  };
  for (const Cell& a : cells) {
    for (const Cell& b : cells) {
      if (a.access < b.access && a.is_below == b.is_below && a.base == b.base && a.row == b.column && a.column == b.row)
        add(a, b.access, b);
    }
    for (uint32_t access = 0; access < memory_ops.size(); ++access) {
      if (is_on_diagonal(nest, i, nest.fn[memory_ops[access].inst], a)) add(a, access, a);
    }
  }
}

}  // namespace craton::analyzer
