#include "loops/predication.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "ir/passes/passes.hpp"
#include "loops/raw_accesses.hpp"
#include "loops/strides.hpp"

namespace craton::ir {
namespace {

// Once an array is known not to be null, its length can be loaded ahead of any kind of loop.
void check_arrays_first(PolledLoop& loop) {
  Function& fn = loop.fn;
  std::set<ValueId> arrays;
  std::vector<ValueId> checks;
  for (const BlockId block : loop.loop.blocks) {
    for (const ValueId value : fn.blocks[block].insts) {
      if (fn[value].op == Op::Length) arrays.insert(fn[value].operands[0]);
      if (fn[value].op == Op::CheckNull) checks.push_back(value);
    }
  }
  for (const ValueId check : checks) {
    const ValueId array = fn[check].operands[0];
    if (!arrays.contains(array) || loop.loops.contains(loop.id, fn[array].block)) continue;
    const ValueId state = loop.entry_state();
    fn[check].state = state;
    fn.move(check, loop.loop.preheader);
  }
}

// The instructions that `block` runs before it changes anything.
std::vector<ValueId> opening_of(const Function& fn, BlockId block) {
  const std::vector<ValueId>& insts = fn.blocks[block].insts;
  return {insts.begin(), std::ranges::find_if(insts, [&](ValueId value) {
            const Effect effect = fn[value].effect();
            return effect != Effect::Pure && effect != Effect::Reads && effect != Effect::Throws;
          })};
}

// Moves ahead of a branch what both of its arms start with. Every iteration then does it, as predication requires.
// Two checks are alike only if they share a state, which is therefore one from before the branch.
void hoist_from_arms(Function& fn, BlockId block, BlockId first, BlockId second) {
  Replacements replacements;
  const auto resolve = [&](ValueId operand) { return replacements.resolve(operand); };
  const auto is_check = [&](ValueId value) { return fn[value].effect() == Effect::Throws; };
  std::vector<ValueId> others = opening_of(fn, second);
  bool has_left_check = false;
  for (const ValueId value : opening_of(fn, first)) {
    const Inst& inst = fn[value];
    const auto twin = std::ranges::find_if(others, [&](ValueId candidate) {
      const Inst& other = fn[candidate];
      return other.op == inst.op && other.type == inst.type && other.immediate == inst.immediate &&
             other.state == inst.state && std::ranges::equal(other.operands, inst.operands, {}, resolve, resolve);
    });
    // A check that stays in either arm may be what makes a later load safe.
    if (twin == others.end() ||
        (inst.effect() == Effect::Reads && (has_left_check || std::any_of(others.begin(), twin, is_check)))) {
      has_left_check |= is_check(value);
      continue;
    }
    replacements.add(*twin, value);
    others.erase(twin);
    fn.move(value, block);
  }
  replacements.apply(fn);
}

// Inner branches first, so that what they share can rise further.
void hoist_from_branches(const PolledLoop& loop) {
  Function& fn = loop.fn;
  const auto is_arm = [&](BlockId block) {
    return loop.loops.innermost(block) == loop.id && fn.blocks[block].predecessors.size() == 1;
  };
  for (const BlockId block : std::views::reverse(loop.loop.blocks)) {
    const std::vector<BlockId>& arms = fn.blocks[block].successors;
    if (arms.size() == 2 && std::ranges::all_of(arms, is_arm)) hoist_from_arms(fn, block, arms[0], arms[1]);
  }
}

// The last index cannot overflow 64 bits. With both ends in range, no index between them has wrapped.
void guard_ends(PolledLoop& loop, const Counter& counter, const Recurrence& index, ValueId length) {
  const auto wide = [&](ValueId value) { return loop.term(value).to(Type::Long); };
  const Term start = wide(counter.counter.start);
  const Term bound = wide(counter.bound);
  const Term span = (counter.step > 0 ? bound - start : start - bound) - (is_inclusive(counter.condition) ? 0 : 1);
  Ends<Term> ends = {wide(index.start.emit(loop.fn, loop.loop.preheader))};
  const Term stride = wide(index.stride.emit(loop.fn, loop.loop.preheader));
  ends.sweep(stride, span / std::abs(int64_t{counter.step}));
  const Term room = ends.low | (wide(length) - 1 - ends.high);
  loop.guard_entry(select(span < 0, 0, room) >= 0, loop.profile.has_failed);
}

void remove_range_checks(PolledLoop& loop, const Counter& counter) {
  using Range = std::pair<Recurrence, ValueId>;  // An index and a length.
  Function& fn = loop.fn;
  const Recurrences recurrences(fn, loop.loops, loop.id);
  std::vector<std::pair<ValueId, Range>> checks;
  std::set<Range> guarded;
  for (const BlockId block : loop.loop.blocks) {
    for (const ValueId check : fn.blocks[block].insts) {
      if (fn[check].op != Op::CheckBounds || !loop.dominators.dominates(counter.body, block)) continue;
      const std::optional<Recurrence> index = recurrences.of(fn[check].operands[0]);
      const ValueId length = fn[check].operands[1];
      if (!index || loop.loops.contains(loop.id, fn[length].block)) continue;
      checks.emplace_back(check, Range(*index, length));
      const bool is_always_made = loop.dominators.dominates(block, loop.loop.latches[0]);
      if (is_always_made && guarded.emplace(*index, length).second) guard_ends(loop, counter, *index, length);
    }
  }
  for (const auto& [check, range] : checks) {
    if (guarded.contains(range)) fn.erase(check);
  }
}

}  // namespace

void predicate_loops(Function& fn, std::span<const LoopProfile> profiles) {
  const Dominators dominators(fn);
  const Loops loops(fn, dominators);
  for (LoopId id = loops.all().size(); id-- > 0;) {
    PolledLoop loop(fn, dominators, loops, id, profiles);
    if (loop.poll == kNoValue) continue;
    if (loop.profile.is_early) check_arrays_first(loop);
    // This frees the bound, as in `i < this.cells.length`.
    hoist_from(fn, loops, id, {&loop.loop.header, 1}, loop.entry_state());

    if (loop.profile.has_failed == nullptr) continue;
    hoist_from_branches(loop);
    const bool is_raw = prepare_raw_loop(loop);
    std::optional<Counter> counter = loop.count();
    if (!counter) continue;
    hoist_from(fn, loops, id, loop.loop.blocks, loop.entry_state(loop.profile.has_failed), &dominators);
    remove_range_checks(loop, *counter);
    if (is_raw) predicate_raw_loop(loop, *counter);
  }
}

}  // namespace craton::ir
