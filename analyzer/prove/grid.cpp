#include "analyzer/prove/grid.hpp"

#include <algorithm>
#include <cstdlib>

#include "analyzer/kernel/kernel_plan.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::Effect;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

// Every point runs the code around an inner loop of the grid again, so all that is done must be done inside it.
bool holds_all_work(const LoopNest& nest, LoopId loop, const std::vector<MemoryOp>& memory_ops,
                    const std::vector<ReductionChain>& reductions) {
  const auto inside = [&](ValueId value) { return nest.contains(loop, value); };
  return std::ranges::all_of(
             memory_ops,
             [&](const MemoryOp& each) { return nest.fn[each.inst].op == Op::Load || inside(each.inst); }) &&
         std::ranges::all_of(reductions,
                             [&](const ReductionChain& chain) { return std::ranges::all_of(chain.updates, inside); });
}

// A point runs one whole iteration, so one side of the test, which runs once more or less often, must do nothing.
// And no value may leave the loop but a reduction's, as the next iteration would have got it.
bool can_cut(const LoopNest& nest, const GridLoop& candidate, const std::vector<ReductionChain>& reductions) {
  const ir::Loop& loop = nest.loops[candidate.loop];
  std::vector<ValueId> results;
  for (const ValueId phi : nest.fn.phis(loop.header)) {
    if (std::ranges::any_of(reductions, [&](const ReductionChain& chain) -> bool { return chain.members[phi]; })) {
      results.push_back(candidate.tests_last ? nest.fn.incoming(phi, loop.latches[0]) : phi);
    } else if (!ir::find_induction(nest.fn, nest.loops, candidate.loop, phi)) {
      return false;
    }
  }
  for (const BlockId block : loop.blocks) {
    const bool must_be_idle = nest.is_past_test(candidate.loop, block) == candidate.tests_last;
    const bool may_leave = std::ranges::count(nest.early_exits, block, &ir::Edge::from) != 0;
    if (must_be_idle && (may_leave || nest.loops.innermost(block) != candidate.loop)) return false;
    for (const ValueId value : nest.fn.blocks[block].insts) {
      const Effect effect = nest.fn[value].effect();
      if (must_be_idle && (effect == Effect::Writes || effect == Effect::Throws)) return false;
      if (std::ranges::count(results, value) != 0) continue;
      if (!std::ranges::all_of(nest.users[value], [&](ValueId user) { return nest.contains(candidate.loop, user); })) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

std::vector<GridLoop> choose_grid(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                  const Variables& variables) {
  const std::vector<ReductionChain>& reductions = variables.reductions;
  std::vector<GridLoop> grid = {{kRoot, false}};
  if (!variables.selections.empty()) return grid;
  std::vector<LoopId> chosen = {kRoot};
  for (LoopId loop = kRoot; grid.size() < kMaxDimensions && nest.loops[loop].children.size() == 1;) {
    loop = nest.loops[loop].children[0];
    if (!holds_all_work(nest, loop, memory_ops, reductions)) break;
    if (!nest.runs_to_limit(loop)) continue;
    const GridLoop candidate = {loop, !can_cut(nest, {loop, false}, reductions)};
    chosen.push_back(loop);
    if (can_cut(nest, candidate, reductions) && !find_conflict(nest, memory_ops, chosen)) {
      grid.push_back(candidate);
    } else {
      chosen.pop_back();
    }
  }
  return grid;
}

std::vector<GridLoop> choose_wavefront(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                       const Variables& variables) {
  if (!variables.selections.empty() || !nest.early_exits.empty() || nest.loops[kRoot].children.size() != 1) return {};
  const GridLoop inner = {nest.loops[kRoot].children[0], false};
  if (!nest.runs_to_limit(inner.loop) || !holds_all_work(nest, inner.loop, memory_ops, variables.reductions) ||
      !can_cut(nest, inner, variables.reductions) || !find_conflict(nest, memory_ops, {inner.loop})) {
    return {};
  }
  const auto strides_of = [&](const ir::Inst& access) {
    const Form& subscript = nest.forms[access.operands[1]];
    return std::pair(subscript.coefficient(Variable::counter(kRoot)),
                     subscript.coefficient(Variable::counter(inner.loop)));
  };
  for (const MemoryOp& each : memory_ops) {
    const ir::Inst& store = nest.fn[each.inst];
    if (store.op != Op::Store) continue;
    const auto strides = strides_of(store);
    // A load outside the inner loop would be made again by each point, after earlier ones have stored.
    const auto keeps_distance = [&](const MemoryOp& other) {
      const ir::Inst& access = nest.fn[other.inst];
      return access.operands[0] != store.operands[0] ||
             (other.bounded && nest.contains(inner.loop, other.inst) && strides_of(access) == strides);
    };
    if (strides.first.is_zero() || strides.second.is_zero() || !std::ranges::all_of(memory_ops, keeps_distance))
      return {};
  }
  return {{kRoot, false}, inner};
}

uint32_t choose_contiguous_dimension(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                     const std::vector<GridLoop>& grid) {
  // A subscript that stands still along a dimension costs a warp one transaction, as one that moves by one does.
  const auto scattered_cost = [&](const GridLoop& dimension) {
    int cost = 0;
    for (const MemoryOp& each : memory_ops) {
      const ir::Inst& inst = nest.fn[each.inst];
      const Polynomial stride = nest.forms[inst.operands[1]].coefficient(Variable::counter(dimension.loop));
      const int sectors = static_cast<int>(std::min<int64_t>(std::abs(int64_t{stride.as_constant().value_or(8)}), 8));
      const uint32_t depth =
          nest.loops.innermost(inst.block) == ir::kNoLoop ? 1 : nest.loops[nest.loops.innermost(inst.block)].depth;
      cost += (inst.op == Op::Store ? 2 : 1) * (sectors << (2 * std::min(depth, 6U)));
    }
    return cost;
  };
  uint32_t best = grid.size() - 1;
  for (uint32_t d = best; d-- > 0;) {
    if (scattered_cost(grid[d]) < scattered_cost(grid[best])) best = d;
  }
  return best;
}

}  // namespace craton::analyzer
