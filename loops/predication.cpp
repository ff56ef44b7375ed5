#include "loops/predication.hpp"

#include <set>

#include "ir/passes/passes.hpp"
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
    std::optional<Counter> counter = loop.count();
    if (!counter) continue;
    hoist_from(fn, loops, id, loop.loop.blocks, loop.entry_state(loop.profile.has_failed), &dominators);
    remove_range_checks(loop, *counter);
  }
}

}  // namespace craton::ir
