#include "loops/predication.hpp"

#include <algorithm>
#include <set>

#include "ir/passes/passes.hpp"
#include "loops/form.hpp"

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

class RangeChecks {
 public:
  RangeChecks(PolledLoop& loop, const Counter& counter)
      : loop_(loop), fn_(loop.fn), counter_(counter), forms_(fn_.insts.size()) {}

  void remove() {
    std::vector<ValueId> checks;
    for (const BlockId block : loop_.loop.blocks) {
      for (const ValueId value : fn_.blocks[block].insts) {
        find_form(value);
        if (fn_[value].op == Op::CheckBounds && can_cover(fn_[value])) checks.push_back(value);
      }
    }
    const auto range_of = [&](ValueId check) {
      return std::pair(forms_[fn_[check].operands[0]], fn_[check].operands[1]);
    };
    std::set<std::pair<Form, ValueId>> covered;
    for (const ValueId check : checks) {
      const auto range = range_of(check);
      if (loop_.dominators.dominates(fn_[check].block, loop_.loop.latches[0]) && covered.insert(range).second) {
        cover(range.first, range.second);
      }
    }
    for (const ValueId check : checks) {
      if (covered.contains(range_of(check))) fn_.erase(check);
    }
  }

 private:
  bool is_invariant(ValueId value) const { return !loop_.loops.contains(loop_.id, fn_[value].block); }

  void find_form(ValueId value) {
    const auto take_invariant = [&](ValueId operand) {
      if (operand == kNoValue || !is_integer(fn_[operand].type) || !is_invariant(operand)) return;
      const std::optional<Bits> bits = fn_.constant(operand);
      forms_[operand] = {bits ? Polynomial(static_cast<uint32_t>(*bits)) : Polynomial::of_value(operand)};
    };
    const Inst& inst = fn_[value];
    if (inst.op != Op::CheckBounds && !is_integer(inst.type)) return;
    std::ranges::for_each(inst.operands, take_invariant);
    std::optional<Form> form;
    if (const std::optional<Induction> induction = find_induction(fn_, loop_.loops, loop_.id, value)) {
      take_invariant(induction->step);
      form = induction_form(fn_, loop_.loops, loop_.id, value, forms_);
    }
    forms_[value] = form ? *std::move(form) : expand(fn_, value, false, forms_);
  }

  bool can_cover(const Inst& check) const {
    const auto is_counter = [&](const auto& term) { return term.first == Variable::counter(loop_.id); };
    return loop_.dominators.dominates(counter_.body, check.block) && is_invariant(check.operands[1]) &&
           std::ranges::all_of(forms_[check.operands[0]].terms, is_counter);
  }

  // The last index cannot overflow 64 bits. With both ends in range, no index between them has wrapped.
  void cover(const Form& index, ValueId length) {
    const auto wide = [&](ValueId value) { return loop_.term(value).to(Type::Long); };
    const Term start = wide(counter_.counter.start);
    const Term bound = wide(counter_.bound);
    const Term span = (counter_.step > 0 ? bound - start : start - bound) - (is_inclusive(counter_.condition) ? 0 : 1);
    const Term first = wide(index.base.emit(fn_, loop_.loop.preheader));
    const Term slope = wide(index.coefficient(Variable::counter(loop_.id)).emit(fn_, loop_.loop.preheader));
    const Term last = first + slope * (span / std::abs(int64_t{counter_.step}));
    const Term room = min(first, last) | (wide(length) - 1 - max(first, last));
    loop_.guard_entry(select(span < 0, 0, room) >= 0, loop_.profile.has_failed);
  }

  PolledLoop& loop_;
  Function& fn_;
  const Counter& counter_;
  std::vector<Form> forms_;
};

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
    RangeChecks(loop, *counter).remove();
  }
}

}  // namespace craton::ir
