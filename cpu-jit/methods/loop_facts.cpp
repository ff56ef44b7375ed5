#include "cpu-jit/methods/loop_facts.hpp"

#include <algorithm>

namespace craton::jit {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

constexpr BlockId kFirst = ir::kEntry + 1;

// Lowering takes blocks in the order of their ids, so the others move up.
void insert_first_block(ir::Function& fn) {
  const auto renumber = [](BlockId& block) { block += block != ir::kEntry && block != ir::kNoBlock ? 1 : 0; };
  for (ir::Inst& inst : fn.insts) renumber(inst.block);
  for (ir::Block& block : fn.blocks) {
    std::ranges::for_each(block.predecessors, renumber);
    std::ranges::for_each(block.successors, renumber);
  }
  fn.blocks.emplace(fn.blocks.begin() + kFirst);
}

std::optional<Counter> find_counter(const ir::Function& fn, const ir::Loops& loops, ir::LoopId id) {
  const ir::Loop& loop = loops[id];
  const ir::Inst& branch = fn.terminator(loop.header);
  if (branch.op != Op::Branch || loops.contains(id, fn.blocks[loop.header].successors[0])) return {};
  const ir::Inst& exit_test = fn[branch.operands[0]];
  if (exit_test.op != Op::Compare) return {};
  const ValueId phi = exit_test.operands[0];
  if (fn[phi].op != Op::Phi || fn[phi].block != loop.header || fn[phi].type != ir::Type::Int) return {};
  const ir::Condition condition = ir::negated(exit_test.condition());
  if (condition == ir::Condition::Eq || condition == ir::Condition::Ne) return {};

  const auto step_from = [&](BlockId latch) -> ir::Bits {
    const ir::Inst& next = fn[fn.incoming(phi, latch)];
    return next.op == Op::Add && next.operands[0] == phi ? fn.constant(next.operands[1]).value_or(0) : 0;
  };
  const ir::Bits step = step_from(loop.latches[0]);
  if (step == 0 || (step > 0) != ir::ascends(condition)) return {};
  if (!std::ranges::all_of(loop.latches, [&](BlockId latch) { return step_from(latch) == step; })) return {};
  return Counter{phi, exit_test.operands[1], condition, static_cast<int32_t>(step)};
}

}  // namespace

BlockId separate_outer_loops(ir::Function& fn) {
  const uint32_t bci = start_of(fn, kFirst);
  const auto is_outside = [&](BlockId block) { return block == ir::kEntry || start_of(fn, block) < bci; };
  const auto ways_in = std::ranges::count_if(fn.blocks[kFirst].predecessors, is_outside);
  if (ways_in < 2 || ways_in == std::ssize(fn.blocks[kFirst].predecessors)) return ir::kNoBlock;
  const std::vector<ValueId> phis = fn.phis(kFirst);
  ir::Inst state = fn[fn.blocks[kFirst].insts[phis.size()]];
  if (state.op != Op::State) return ir::kNoBlock;

  insert_first_block(fn);
  const BlockId outer = kFirst;
  const BlockId inner = kFirst + 1;
  const std::vector<BlockId> sources = std::exchange(fn.blocks[inner].predecessors, {});
  fn.add_edge(outer, inner);
  for (const BlockId from : sources) {
    const BlockId to = is_outside(from) ? outer : inner;
    std::ranges::replace(fn.blocks[from].successors, inner, to);
    fn.blocks[to].predecessors.push_back(from);
  }
  for (const ValueId phi : phis) {
    const std::vector<ValueId> operands = std::exchange(fn[phi].operands, {});
    const ValueId outer_phi = fn.add(outer, fn[phi]);
    fn[phi].operands.push_back(outer_phi);
    for (size_t i = 0; i < sources.size(); ++i)
      fn[is_outside(sources[i]) ? outer_phi : phi].operands.push_back(operands[i]);
    std::ranges::replace(state.operands, phi, outer_phi);
  }
  fn.add(outer, std::move(state));
  fn.add(outer, {.op = Op::Jump, .bci = bci});

  for (const ValueId phi : phis) {
    if (std::ranges::count(fn[phi].operands, phi) + 1 < std::ssize(fn[phi].operands)) continue;
    fn.replace_uses(phi, fn[phi].operands[0]);
    fn.erase(phi);
  }
  return outer;
}

Body::LoopFacts study_loop(const ir::Function& fn, const ir::Dominators& dominators, const ir::Loops& loops,
                           ir::LoopId id) {
  const ir::Loop& loop = loops[id];
  Body::LoopFacts facts;
  if (loop.children.empty()) facts.counter = find_counter(fn, loops, id);
  if (facts.counter) {
    const std::optional<ir::Bits> bound = fn.constant(facts.counter->bound);
    facts.may_wrap = facts.counter->may_wrap(bound.value_or(facts.counter->step > 0 ? INT32_MAX : INT32_MIN));
  }
  for (const BlockId block : loop.blocks) {
    if (facts.counter) {
      facts.blocks[block] =
          std::ranges::all_of(loop.latches, [&](BlockId latch) { return dominators.dominates(block, latch); });
    }
    for (const ValueId value : fn.blocks[block].insts) {
      if (fn[value].op != Op::Length) continue;
      const ValueId array = fn[value].operands[0];
      if (!loops.contains(id, fn[array].block) && std::ranges::count(facts.arrays, array) == 0)
        facts.arrays.push_back(array);
    }
  }
  return facts;
}

}  // namespace craton::jit
