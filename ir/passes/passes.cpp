#include "ir/passes/passes.hpp"

#include <utility>

#include "ir/passes/pipeline.hpp"

namespace craton::ir {
namespace {

// Each round takes one level of nested branches, so ordinary code settles long before this.
constexpr int kMaxRounds = 16;

void renumber(Function& fn, const std::vector<BlockId>& order) {
  std::vector<BlockId> new_block(fn.blocks.size(), kNoBlock);
  std::vector<ValueId> new_value(fn.insts.size(), kNoValue);
  Function result;
  result.symbols = std::move(fn.symbols);
  result.insts.reserve(fn.insts.size());
  for (const BlockId old : order) {
    new_block[old] = result.blocks.size();
    result.blocks.push_back(std::move(fn.blocks[old]));
    for (ValueId& value : result.blocks.back().insts) {
      result.insts.push_back(std::move(fn[value]));
      result.insts.back().block = new_block[old];
      value = new_value[value] = result.insts.size() - 1;
    }
  }
  for (Block& block : result.blocks) {
    for (BlockId& other : block.predecessors) other = new_block[other];
    for (BlockId& other : block.successors) other = new_block[other];
  }
  for (Inst& inst : result.insts) {
    for (ValueId& operand : inst.operands) {
      if (operand != kNoValue) operand = new_value[operand];
    }
    if (inst.state != kNoValue) inst.state = new_value[inst.state];
  }
  fn = std::move(result);
}

// A search that takes a loop's exits before its body puts the whole body before all of them.
void keep_loops_together(Function& fn) {
  const Loops loops(fn, Dominators(fn));
  std::vector<std::vector<BlockId>> successors(fn.blocks.size());
  for (const Loop& loop : loops.all()) {
    for (const Edge exit : loop.exits) successors[loop.header].push_back(exit.to);
  }
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    for (const BlockId successor : fn.blocks[block].successors) successors[block].push_back(successor);
  }
  renumber(fn, reverse_postorder(successors));
}

bool simplify_once(Function& fn) {
  bool changed = step("remove_trivial_phis", fn, remove_trivial_phis);
  changed |= step("simplify_values", fn, simplify_values);
  changed |= step("remove_dead_code", fn, remove_dead_code);
  return changed;
}

}  // namespace

void compact(Function& fn) {
  const std::vector<BlockId> order = reverse_postorder(fn);
  std::vector<bool> reached(fn.blocks.size());
  for (const BlockId block : order) reached[block] = true;
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    while (!reached[block] && !fn.blocks[block].successors.empty()) {
      fn.remove_edge(block, fn.blocks[block].successors.back());
    }
  }
  renumber(fn, order);
}

bool remove_trivial_phis(Function& fn) {
  Replacements replacements;
  const auto only_value = [&](ValueId phi) {
    ValueId only = kNoValue;
    for (const ValueId operand : fn[phi].operands) {
      const ValueId value = replacements.resolve(operand);
      if (value == phi || value == only) continue;
      if (only != kNoValue) return kNoValue;
      only = value;
    }
    return only;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (ValueId phi = 0; phi < fn.insts.size(); ++phi) {
      if (fn[phi].op != Op::Phi || fn[phi].block == kNoBlock || replacements.resolve(phi) != phi) continue;
      if (const ValueId only = only_value(phi); only != kNoValue) {
        replacements.add(phi, only);
        changed = true;
      }
    }
  }
  return replacements.apply(fn);
}

bool remove_dead_code(Function& fn) {
  std::vector<ValueId> work;
  for (const Block& block : fn.blocks) {
    for (const ValueId value : block.insts) {
      const Effect effect = fn[value].effect();
      if (effect != Effect::Pure && effect != Effect::Pinned && effect != Effect::Reads) work.push_back(value);
    }
  }
  std::vector<bool> live(fn.insts.size());
  while (!work.empty()) {
    const ValueId value = work.back();
    work.pop_back();
    if (value == kNoValue || live[value]) continue;
    live[value] = true;
    work.insert(work.end(), fn[value].operands.begin(), fn[value].operands.end());
    work.push_back(fn[value].state);
  }
  bool changed = false;
  for (ValueId value = 0; value < fn.insts.size(); ++value) {
    if (!live[value]) changed |= std::exchange(fn[value].block, kNoBlock) != kNoBlock;
  }
  fn.sweep();
  return changed;
}

void simplify(Function& fn) {
  compact(fn);
  simplify_once(fn);
  if (step("simplify_branches", fn, simplify_branches)) simplify_once(fn);
  step("canonicalize_loops", fn, canonicalize_loops);
}

void optimize(Function& fn) {
  compact(fn);
  step("canonicalize_loops", fn, canonicalize_loops);
  for (int round = 0; round < kMaxRounds; ++round) {
    const bool changed = simplify_once(fn);
    if (!step("simplify_branches", fn, simplify_branches) && !changed) break;
  }
  step("canonicalize_loops", fn, canonicalize_loops);
  for (int round = 0; round < kMaxRounds; ++round) {
    const bool changed = simplify_once(fn);
    if (!step("hoist_invariants", fn, hoist_invariants) && !changed) break;
  }
  step("keep_loops_together", fn, keep_loops_together);
}

}  // namespace craton::ir
