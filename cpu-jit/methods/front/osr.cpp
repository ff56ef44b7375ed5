#include "cpu-jit/methods/front/osr.hpp"

#include <algorithm>

#include "ir/build/builder.hpp"
#include "ir/core/loops.hpp"

namespace craton::jit {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

constexpr BlockId kFirst = ir::kEntry + 1;

// The inliner takes blocks in the order of their ids, so the others move up.
void insert_first_block(ir::Function& fn) {
  const auto renumber = [](BlockId& block) { block += block != ir::kEntry && block != ir::kNoBlock ? 1 : 0; };
  for (ir::Inst& inst : fn.insts) renumber(inst.block);
  for (ir::Block& block : fn.blocks) {
    std::ranges::for_each(block.predecessors, renumber);
    std::ranges::for_each(block.successors, renumber);
  }
  fn.blocks.emplace(fn.blocks.begin() + kFirst);
}

bool is_entered_midway(const ir::Function& fn, const ir::Dominators& dominators, const vm::LoopSite& site) {
  for (ir::BlockId block = 1; block < fn.blocks.size(); ++block) {
    if (start_of(fn, block) != site.header_bci) continue;
    for (const ir::BlockId from : fn.blocks[block].predecessors) {
      if (is_latch(fn, from, site) && !dominators.dominates(block, from)) return true;
    }
  }
  return false;
}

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
  fn.add(outer, {.op = Op::Jump, .position = bci});

  for (const ValueId phi : phis) {
    if (std::ranges::count(fn[phi].operands, phi) + 1 < std::ssize(fn[phi].operands)) continue;
    fn.replace_uses(phi, fn[phi].operands[0]);
    fn.erase(phi);
  }
  return outer;
}

}  // namespace

bool is_latch(const ir::Function& fn, ir::BlockId block, const vm::LoopSite& site) {
  return block != ir::kEntry && std::ranges::count(site.latch_bcis, fn.terminator(block).position.bci) > 0;
}

LoopEntry prepare_loop_entry(ir::Function& fn, const vm::Translation& translation) {
  LoopEntry entry;
  const ir::Dominators dominators(fn);
  for (const vm::LoopSite* site : translation.loops) {
    if (is_entered_midway(fn, dominators, *site)) entry.enclosing_sites.push_back(site);
  }
  entry.outer_header = separate_outer_loops(fn);
  return entry;
}

}  // namespace craton::jit
