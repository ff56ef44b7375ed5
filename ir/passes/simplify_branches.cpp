#include <algorithm>
#include <utility>

#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

// Beyond this many instructions, an arm is cheaper to branch around than to execute in vain.
constexpr size_t kMaxSpeculated = 6;

bool is_cheap(const Inst& inst) {
  return inst.effect() == Effect::Pure && inst.op != Op::CallPure && inst.op != Op::Unknown && inst.op != Op::Div &&
         inst.op != Op::Rem && inst.op != Op::Sqrt;
}

// Whether only one block leads here, and all that this one does is a little arithmetic before it jumps on.
bool is_short_arm(const Function& fn, BlockId block) {
  const std::vector<ValueId>& insts = fn.blocks[block].insts;
  return fn.blocks[block].predecessors.size() == 1 && fn.terminator(block).op == Op::Jump &&
         insts.size() <= kMaxSpeculated + 1 &&
         std::all_of(insts.begin(), insts.end() - 1, [&](ValueId value) { return is_cheap(fn[value]); });
}

bool resolve_constant_branch(Function& fn, BlockId block) {
  if (fn.terminator(block).op != Op::Branch) return false;
  const std::optional<Bits> condition = fn.constant(fn.terminator(block).operands[0]);
  if (condition) fn.keep_only_edge(block, fn.blocks[block].successors[*condition != 0 ? 0 : 1]);
  return condition.has_value();
}

bool absorb_successor(Function& fn, BlockId block) {
  if (fn.terminator(block).op != Op::Jump) return false;
  const BlockId next = fn.blocks[block].successors[0];
  if (next == block || fn.blocks[next].predecessors.size() != 1 || !fn.phis(next).empty()) return false;
  fn.erase(fn.blocks[block].insts.back());
  Block absorbed = std::exchange(fn.blocks[next], {});
  for (const ValueId value : absorbed.insts) {
    fn[value].block = block;
    fn.blocks[block].insts.push_back(value);
  }
  for (const BlockId successor : absorbed.successors) {
    std::ranges::replace(fn.blocks[successor].predecessors, next, block);
  }
  fn.blocks[block].successors = std::move(absorbed.successors);
  return true;
}

// The two ways out of `block` meet again, at once or after a short arm each. Other edges may lead there too.
bool convert_to_selects(Function& fn, BlockId block) {
  if (fn.terminator(block).op != Op::Branch) return false;
  BlockId meeting[2];
  BlockId last[2];  // On each way, the block before the meeting.
  for (const int way : {0, 1}) {
    const BlockId successor = fn.blocks[block].successors[way];
    const bool has_arm = is_short_arm(fn, successor);
    last[way] = has_arm ? successor : block;
    meeting[way] = has_arm ? fn.blocks[successor].successors[0] : successor;
  }
  if (meeting[0] != meeting[1]) return false;
  // A branch that has a profile may be cheaper than selects. One that only makes a boolean hides what that means.
  const auto picks_constants = [&](ValueId phi) {
    return fn.constant(fn.incoming(phi, last[0])) && fn.constant(fn.incoming(phi, last[1]));
  };
  if (fn.terminator(block).immediate != 0 && !std::ranges::all_of(fn.phis(meeting[0]), picks_constants)) return false;

  for (const BlockId arm : last) {
    while (arm != block && fn.blocks[arm].insts.size() > 1) fn.move(fn.blocks[arm].insts[0], block);
  }
  const Inst branch = fn.terminator(block);
  const std::vector<BlockId>& predecessors = fn.blocks[meeting[0]].predecessors;
  const size_t kept = std::ranges::find(predecessors, last[0]) - predecessors.begin();
  for (const ValueId phi : fn.phis(meeting[0])) {
    const ValueId if_true = fn.incoming(phi, last[0]);
    const ValueId if_false = fn.incoming(phi, last[1]);
    if (if_true == if_false) continue;
    const ValueId select =
        fn.add(block, {Op::Select, fn[phi].type, {branch.operands[0], if_true, if_false}, 0, branch.position});
    fn[phi].operands[kept] = select;
  }
  if (last[1] != block) fn.remove_edge(last[1], meeting[0]);
  fn.keep_only_edge(block, fn.blocks[block].successors[0]);
  return true;
}

// Sends the jumps to an empty block straight on. The arms of `a && b` then meet those of its failure in one place.
bool bypass_empty_block(Function& fn, BlockId block) {
  if (fn.blocks[block].insts.size() != 1 || fn.terminator(block).op != Op::Jump) return false;
  const BlockId next = fn.blocks[block].successors[0];
  const std::vector<BlockId> ways = fn.blocks[block].predecessors;
  const auto jumps_forward = [&](BlockId way) { return way < block && fn.terminator(way).op == Op::Jump; };
  const auto goes_back = [&](BlockId way) { return way >= next; };
  if (ways.size() < 2 || !std::ranges::all_of(ways, jumps_forward) ||
      std::ranges::any_of(fn.blocks[next].predecessors, goes_back)) {
    return false;
  }
  for (const BlockId way : ways) {
    for (const ValueId phi : fn.phis(next)) fn[phi].operands.push_back(fn.incoming(phi, block));
    fn.remove_edge(way, block);
    fn.add_edge(way, next);
  }
  fn.remove_edge(block, next);
  fn.erase(fn.blocks[block].insts[0]);
  return true;
}

}  // namespace

bool simplify_branches(Function& fn) {
  bool changed = false;
  for (BlockId block = 0; block < fn.blocks.size(); ++block) changed |= resolve_constant_branch(fn, block);
  compact(fn);
  // Backwards, so that an inner branch is gone by the time the one around it is looked at.
  for (BlockId block = fn.blocks.size(); block-- > 0;) {
    if (fn.blocks[block].insts.empty()) continue;
    while (convert_to_selects(fn, block) || absorb_successor(fn, block)) changed = true;
    changed |= bypass_empty_block(fn, block);
  }
  compact(fn);
  return changed;
}

}  // namespace craton::ir
