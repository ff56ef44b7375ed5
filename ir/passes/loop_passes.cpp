#include <bitset>
#include <map>
#include <set>
#include <tuple>

#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

// One at an address, or into an array of primitives. Native code can learn the address of elements, but of no field.
bool writes_no_field(const Function& fn, const Inst& inst) {
  if (inst.op != Op::Write || fn.symbol_of(inst).ordering != Ordering::Plain) return false;
  const Inst& base = fn[inst.operands[0]];
  const std::string_view klass = base.op == Op::Cast ? fn.symbol_of(base).name : "";
  return fn.constant(inst.operands[0]) == 0 || (klass.size() == 2 && klass[0] == '[');
}

std::bitset<kAliasClasses> classes_written_in(const Function& fn, const Loop& loop) {
  std::bitset<kAliasClasses> written;
  for (const BlockId block : loop.blocks) {
    for (const ValueId value : fn.blocks[block].insts) {
      if (writes_no_field(fn, fn[value])) {
        for (const char element : std::string_view("BCSIJFD")) written.set(alias_class(static_cast<Element>(element)));
      } else if (fn[value].effect() == Effect::Runtime) {
        return written.set();
      }
      if (fn[value].effect() == Effect::Writes) written.set(alias_class(fn[value]));
    }
  }
  return written;
}

// `has_state` says whether there is one for a check to take.
bool can_move(const Inst& inst, const std::bitset<kAliasClasses>& written, bool has_state) {
  if (inst.effect() == Effect::Reads) return !written.test(alias_class(inst));
  return inst.effect() == Effect::Pure || (inst.effect() == Effect::Throws && (inst.state == kNoValue || has_state));
}

// A field is there to be read wherever its object is defined and not null: a cast yields a value of its own.
// `unchecked` are the references whose null checks have stayed in the loop.
bool is_safe_ahead(const Function& fn, const Inst& inst, const std::set<ValueId>& unchecked, bool is_certain,
                   bool speculates) {
  if (inst.effect() == Effect::Reads) {
    const Inst& base = fn[inst.operands[0]];
    if (unchecked.contains(base.op == Op::ClassOf ? base.operands[0] : inst.operands[0])) return false;
  }
  // It stands for a branch that has yet to be taken, and says nothing of the loads after it.
  if (speculates && inst.op == Op::Guard) return false;
  return is_certain || inst.effect() == Effect::Pure || (speculates && inst.op == Op::LoadField);
}

}  // namespace

bool hoist_from(Function& fn, const Loops& loops, LoopId id, std::span<const BlockId> blocks, ValueId state,
                const Dominators* dominators) {
  const Loop& loop = loops[id];
  const bool speculates = dominators != nullptr;
  const std::bitset<kAliasClasses> written = classes_written_in(fn, loop);
  std::map<std::tuple<Op, Type, int64_t, std::vector<ValueId>>, ValueId> hoisted;
  std::set<ValueId> unchecked;
  Replacements replacements;
  bool changed = false;
  const auto is_inside = [&](ValueId value) { return loops.contains(id, fn[value].block); };
  for (const BlockId block : blocks) {
    // Until something has had an effect, the header's work is sure to be done on entry, and in this order.
    bool is_certain = speculates ? dominators->dominates(block, loop.latches[0]) : block == loop.header;
    for (const ValueId value : std::vector(fn.blocks[block].insts)) {
      Inst& inst = fn[value];
      for (ValueId& operand : inst.operands) operand = replacements.resolve(operand);
      const auto key = std::tie(inst.op, inst.type, inst.immediate, inst.operands);
      const bool is_invariant =
          can_move(inst, written, state != kNoValue) && std::ranges::none_of(inst.operands, is_inside);
      if (const auto same = is_invariant ? hoisted.find(key) : hoisted.end(); same != hoisted.end()) {
        replacements.add(value, same->second);
      } else if (is_invariant && is_safe_ahead(fn, inst, unchecked, is_certain, speculates)) {
        if (inst.state != kNoValue) inst.state = state;
        if (speculates) hoisted.emplace(key, value);
        fn.move(value, loop.preheader);
        changed = true;
      } else {
        const Effect effect = inst.effect();
        if (inst.op == Op::CheckNull) unchecked.insert(inst.operands[0]);
        if (effect == Effect::Throws || effect == Effect::Writes || effect == Effect::Runtime) is_certain &= speculates;
      }
    }
  }
  return replacements.apply(fn) || changed;
}

void canonicalize_loops(Function& fn) {
  const Loops loops(fn, Dominators(fn));
  for (const Loop& loop : loops.all()) {
    std::vector<BlockId> entries = fn.blocks[loop.header].predecessors;
    for (const BlockId latch : loop.latches) std::erase(entries, latch);
    if (entries.size() > 1) fn.funnel(entries, loop.header);
    if (loop.latches.size() > 1) fn.funnel(loop.latches, loop.header);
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
