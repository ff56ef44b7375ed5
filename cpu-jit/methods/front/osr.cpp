#include "cpu-jit/methods/front/osr.hpp"

#include <algorithm>

#include "ir/build/builder.hpp"
#include "ir/passes/passes.hpp"

namespace craton::jit {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

constexpr BlockId kFirst = ir::kEntry + 1;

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
  std::vector<BlockId> ways_in = fn.blocks[kFirst].predecessors;
  const auto latches =
      std::erase_if(ways_in, [&](BlockId from) { return from != ir::kEntry && start_of(fn, from) >= bci; });
  const std::vector<ValueId> phis = fn.phis(kFirst);
  ir::Inst state = fn[fn.blocks[kFirst].insts[phis.size()]];
  if (ways_in.size() < 2 || latches == 0 || state.op != Op::State) return ir::kNoBlock;

  const BlockId outer = fn.funnel(ways_in, kFirst);
  fn[fn.blocks[outer].insts.back()].position = bci;
  for (const ValueId phi : phis) std::ranges::replace(state.operands, phi, fn.incoming(phi, outer));
  fn.add(outer, std::move(state));
  for (const ValueId phi : phis) {
    if (std::ranges::count(fn[phi].operands, phi) + 1 < std::ssize(fn[phi].operands)) continue;
    fn.replace_uses(phi, fn.incoming(phi, outer));
    fn.erase(phi);
  }
  ir::compact(fn);  // The inliner takes blocks in the order of their ids.
  return kFirst;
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
