#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <tuple>

#include "ir/core/loops.hpp"
#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

// Sends the edges from `sources` to `target` through one new block.
void funnel(Function& fn, const std::vector<BlockId>& sources, BlockId target) {
  const BlockId middle = fn.add_block();
  fn.add(middle, {.op = Op::Jump, .position = fn.terminator(sources[0]).position});
  for (const ValueId phi : fn.phis(target)) {
    Inst merged = {.op = Op::Phi, .type = fn[phi].type, .position = fn[phi].position};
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
      if (fn[value].effect() == Effect::Writes) written.set(alias_class(fn[value]));
    }
  }
  return written;
}

class Hoister {
 public:
  Hoister(Function& fn, const Loops& loops, LoopId id, ValueId state, const Dominators* dominators)
      : fn_(fn),
        loops_(loops),
        id_(id),
        state_(state),
        dominators_(dominators),
        written_(classes_written_in(fn, loops[id])) {}

  bool run(std::span<const BlockId> blocks) {
    const Loop& loop = loops_[id_];
    for (const BlockId block : blocks) {
      // Until something has had an effect, the header's work is sure to be done on entry, and in this order.
      bool is_certain = speculates() ? dominators_->dominates(block, loop.latches[0]) : block == loop.header;
      for (const ValueId value : std::vector(fn_.blocks[block].insts)) {
        for (ValueId& operand : fn_[value].operands) operand = replacements_.resolve(operand);
        if (is_invariant(fn_[value]) && hoist(value, is_certain)) continue;
        const Effect effect = fn_[value].effect();
        if (fn_[value].op == Op::CheckNull) maybe_null_.insert(fn_[value].operands[0]);
        if (effect == Effect::Throws || effect == Effect::Writes || effect == Effect::Runtime)
          is_certain &= speculates();
      }
    }
    return replacements_.apply(fn_) || changed_;
  }

 private:
  bool speculates() const { return dominators_ != nullptr; }

  bool is_invariant(const Inst& inst) const {
    const Effect effect = inst.effect();
    const bool can_move = effect == Effect::Pure || (effect == Effect::Reads && !written_.test(alias_class(inst))) ||
                          (effect == Effect::Throws && (inst.state == kNoValue || state_ != kNoValue));
    return can_move &&
           std::ranges::none_of(inst.operands, [&](ValueId value) { return loops_.contains(id_, fn_[value].block); });
  }

  bool may_be_null(ValueId base) const {
    return maybe_null_.contains(fn_[base].op == Op::ClassOf ? fn_[base].operands[0] : base);
  }

  // A field is there to be read wherever its object is defined and not null: a cast yields a value of its own.
  bool hoist(ValueId value, bool is_certain) {
    Inst& inst = fn_[value];
    std::tuple key(inst.op, inst.type, inst.immediate, inst.operands);
    if (const auto same = hoisted_.find(key); same != hoisted_.end()) {
      replacements_.add(value, same->second);
      return true;
    }
    if (inst.effect() == Effect::Reads && may_be_null(inst.operands[0])) return false;
    if (!is_certain && inst.effect() != Effect::Pure && !(speculates() && inst.op == Op::LoadField)) return false;
    // It stands for a branch that has yet to be taken, and says nothing of the loads after it.
    if (speculates() && inst.op == Op::Guard) return false;
    if (inst.state != kNoValue) inst.state = state_;
    if (speculates()) hoisted_.emplace(std::move(key), value);
    fn_.move(value, loops_[id_].preheader);
    return changed_ = true;
  }

  Function& fn_;
  const Loops& loops_;
  const LoopId id_;
  const ValueId state_;
  const Dominators* const dominators_;
  const std::bitset<kAliasClasses> written_;
  std::map<std::tuple<Op, Type, int64_t, std::vector<ValueId>>, ValueId> hoisted_;
  std::set<ValueId> maybe_null_;  // Their checks have stayed in the loop.
  Replacements replacements_;
  bool changed_ = false;
};

}  // namespace

bool hoist_from(Function& fn, const Loops& loops, LoopId loop, std::span<const BlockId> blocks, ValueId state,
                const Dominators* dominators) {
  return Hoister(fn, loops, loop, state, dominators).run(blocks);
}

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
  for (LoopId loop = loops.all().size(); loop-- > 0;)
    changed |= hoist_from(fn, loops, loop, loops[loop].blocks, kNoValue);
  return changed;
}

}  // namespace craton::ir
