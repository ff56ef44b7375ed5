#include <algorithm>
#include <bitset>

#include "ir/core/loops.hpp"
#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

// Sends the edges from `sources` to `target` through one new block.
void funnel(Function& fn, const std::vector<BlockId>& sources, BlockId target) {
  const BlockId middle = fn.add_block();
  fn.add(middle, {.op = Op::Jump, .bci = fn.terminator(sources[0]).bci});
  for (const ValueId phi : fn.phis(target)) {
    Inst merged = {.op = Op::Phi, .type = fn[phi].type, .bci = fn[phi].bci};
    for (const BlockId source : sources) merged.operands.push_back(fn.incoming(phi, source));
    const ValueId value = fn.add(middle, std::move(merged));
    fn[phi].operands.push_back(value);
  }
  fn.add_edge(middle, target);
  for (const BlockId source : sources) {
    std::vector<BlockId> successors = fn.blocks[source].successors;
    std::ranges::replace(successors, target, middle);
    fn.remove_edge(source, target);
    fn.blocks[source].successors = std::move(successors);
  }
  fn.blocks[middle].predecessors = sources;
}

std::bitset<kAliasClasses> classes_written_in(const Function& fn, const Loop& loop) {
  std::bitset<kAliasClasses> written;
  for (const BlockId block : loop.blocks) {
    for (const ValueId value : fn.blocks[block].insts) {
      if (fn[value].effect() == Effect::Runtime) return written.set();
      if (fn[value].effect() == Effect::Writes) written.set(alias_class(fn[value].element()));
    }
  }
  return written;
}

bool hoist_from(Function& fn, const Loops& loops, LoopId id) {
  const Loop& loop = loops[id];
  const std::bitset<kAliasClasses> written = classes_written_in(fn, loop);
  const auto is_outside = [&](ValueId value) { return value == kNoValue || !loops.contains(id, fn[value].block); };
  bool changed = false;
  for (const BlockId block : loop.blocks) {
    // Until something has had an effect, the header's work is sure to be done on entry, and in this order.
    bool is_first = block == loop.header;
    for (const ValueId value : std::vector(fn.blocks[block].insts)) {
      const Effect effect = fn[value].effect();
      const bool unchanging =
          effect == Effect::Throws || (effect == Effect::Reads && !written.test(alias_class(fn[value].element())));
      if ((effect == Effect::Pure || (is_first && unchanging)) && std::ranges::all_of(fn[value].operands, is_outside)) {
        fn.move(value, loop.preheader);
        changed = true;
      } else if (effect == Effect::Throws || effect == Effect::Writes || effect == Effect::Runtime) {
        is_first = false;
      }
    }
  }
  return changed;
}

}  // namespace

void canonicalize_loops(Function& fn) {
  const Loops loops(fn, Dominators(fn));
  for (const Loop& loop : loops.all()) {
    std::vector<BlockId> entries = fn.blocks[loop.header].predecessors;
    for (const BlockId latch : loop.latches) std::erase(entries, latch);
    if (entries.size() > 1) funnel(fn, entries, loop.header);
    if (loop.latches.size() > 1) funnel(fn, loop.latches, loop.header);
  }
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    if (fn.blocks[block].successors.size() < 2) continue;
    for (const BlockId successor : std::vector(fn.blocks[block].successors)) {
      if (fn.blocks[successor].predecessors.size() > 1) fn.split_edge(block, successor);
    }
  }
}

bool hoist_invariants(Function& fn) {
  const Loops loops(fn, Dominators(fn));
  bool changed = false;
  for (LoopId loop = loops.all().size(); loop-- > 0;) changed |= hoist_from(fn, loops, loop);
  return changed;
}

}  // namespace craton::ir
