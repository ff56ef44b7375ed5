#include "loops/raw_accesses.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "ir/passes/passes.hpp"
#include "loops/strides.hpp"

namespace craton::ir {
namespace {

// With a first value and a stride within these, no Int's worth of trips overflows a Long.
constexpr int64_t kFurthestStart = int64_t{1} << 61;
constexpr int64_t kLongestStride = int64_t{1} << 29;

std::vector<ValueId> instructions_of(const PolledLoop& loop) {
  std::vector<ValueId> all;
  for (const BlockId block : loop.loop.blocks) {
    all.insert(all.end(), loop.fn.blocks[block].insts.begin(), loop.fn.blocks[block].insts.end());
  }
  return all;
}

bool is_raw_access(const Function& fn, const Inst& inst) {
  return (inst.op == Op::Read || inst.op == Op::Write) && fn.symbol_of(inst).ordering == Ordering::Plain &&
         inst.type != Type::Ref && fn.symbol_of(inst).element != Element::Reference;
}

// Not negative if `value` lies within `limit` of zero.
Term room_within(const Term& value, int64_t limit) { return (value + limit) | (limit - value); }

void count_with_int(PolledLoop& loop) {
  Function& fn = loop.fn;
  const std::optional<CountedLoop> counted = find_counted_loop(fn, loop.dominators, loop.loops, loop.id);
  if (!counted || counted->offset != kNoValue || fn[counted->tested].type != Type::Long) return;
  const Bits step = fn.constant(counted->counter.step).value_or(0);
  const bool ascending = ascends(counted->condition);
  if (counted->condition == Condition::Ne || step == 0 || (step > 0) != ascending) return;
  if (step > kLongestStride || step < -kLongestStride) return;

  const Term start = loop.term(counted->counter.start).to(Type::Long);
  const Term bound = loop.term(counted->bound);
  // An Int that is widened for the test must not wrap on its way.
  const int64_t furthest = fn[counted->counter.phi].type == Type::Int ? INT32_MAX - std::abs(step) : kFurthestStart;
  const Term distance = max(ascending ? bound - start : start - bound, -1);
  const Term room = room_within(start, kFurthestStart) | room_within(bound, furthest) |
                    (int64_t{INT32_MAX} - std::abs(step) - distance);
  loop.guard_entry(room >= 0, loop.profile.has_failed);
  const ValueId travelled = loop.add_induction(Type::Int, std::abs(step));
  replace_test(fn, *counted, travelled, is_inclusive(counted->condition) ? Condition::Le : Condition::Lt,
               distance.to(Type::Int).value(loop.preheader));
}

class Predicator {
 public:
  Predicator(PolledLoop& loop, const Counter& counter)
      : loop_(loop), fn_(loop.fn), counter_(counter), recurrences_(fn_, loop.loops, loop.id) {
    const Term start = wide(counter.counter.start);
    const Term bound = wide(counter.bound);
    span_ = (counter.step > 0 ? bound - start : start - bound) - (is_inclusive(counter.condition) ? 0 : 1);
    last_trip_ = span_ / std::abs(int64_t{counter.step});
  }

  void run() {
    const std::vector<ValueId> insts = instructions_of(loop_);
    bool are_all_consecutive = true;
    for (const ValueId value : insts) {
      if (fn_[value].op == Op::Guard && is_always_made(value) && predicate(Inst(fn_[value]))) fn_.erase(value);
      if (is_raw_access(fn_, fn_[value])) are_all_consecutive &= make_consecutive(value);
    }
    // Nothing else keeps the loop from being vectorised. A gather could not be resumed at a lost page of a file.
    for (const ValueId value : insts) {
      const auto is_invariant = [&](ValueId object) { return !is_inside(object); };
      if (are_all_consecutive && fn_[value].op == Op::KeepAlive &&
          std::ranges::all_of(fn_[value].operands, is_invariant))
        fn_.move(value, loop_.loop.preheader);
    }
  }

 private:
  // On trip n the value, as a Long, is first + n * stride modulo 2^64, provided that `room` is not negative.
  struct Line {
    Term first;
    Term stride = int64_t{0};
    Term room = int64_t{0};
  };

  bool is_inside(ValueId value) const { return loop_.loops.contains(loop_.id, fn_[value].block); }
  bool is_past_test(ValueId value) const { return loop_.dominators.dominates(counter_.body, fn_[value].block); }
  bool is_always_made(ValueId value) const {
    return is_past_test(value) && loop_.dominators.dominates(fn_[value].block, loop_.loop.latches[0]);
  }
  Term wide(ValueId invariant) const { return loop_.term(invariant).to(Type::Long); }
  Term last_of(const Line& line) const { return line.first + line.stride * last_trip_; }
  void guard_if_entered(const Term& room) {
    loop_.guard_entry(select(span_ < 0, 0, room) >= 0, loop_.profile.has_failed);
  }

  std::optional<Line> line_of_int(ValueId value) {
    const std::optional<Recurrence> recurrence = recurrences_.of(value);
    if (!recurrence) return std::nullopt;
    Line line = {wide(recurrence->start.emit(fn_, loop_.loop.preheader)),
                 wide(recurrence->stride.emit(fn_, loop_.loop.preheader))};
    line.room = room_within(last_of(line), INT32_MAX);
    return line;
  }

  std::optional<Line> line_of(ValueId value, int depth = 10) {
    if (!is_inside(value)) return Line{wide(value)};
    const Inst inst = fn_[value];
    if (inst.type == Type::Int) return line_of_int(value);
    if (const std::optional<Induction> induction = find_induction(fn_, loop_.loops, loop_.id, value)) {
      return Line{wide(induction->start), induction->subtracts ? -wide(induction->step) : wide(induction->step)};
    }
    if (inst.op == Op::Convert && fn_[inst.operands[0]].type == Type::Int) return line_of(inst.operands[0]);
    if (depth == 0 || (inst.op != Op::Add && inst.op != Op::Sub && inst.op != Op::Mul && inst.op != Op::Shl)) {
      return std::nullopt;
    }
    const std::optional<Line> a = line_of(inst.operands[0], depth - 1);
    const std::optional<Line> b = a ? line_of(inst.operands[1], depth - 1) : std::nullopt;
    if (!a || !b) return std::nullopt;
    const Term room = a->room | b->room;
    if (inst.op == Op::Add) return Line{a->first + b->first, a->stride + b->stride, room};
    if (inst.op == Op::Sub) return Line{a->first - b->first, a->stride - b->stride, room};
    if (!is_inside(inst.operands[1])) {
      const Term factor = inst.op == Op::Mul ? b->first : Term(int64_t{1}) << loop_.term(inst.operands[1]);
      return Line{a->first * factor, a->stride * factor, room};
    }
    if (inst.op == Op::Shl || is_inside(inst.operands[0])) return std::nullopt;
    return Line{a->first * b->first, a->first * b->stride, room};
  }

  // Says whether a guard ahead of the loop now covers this one.
  bool predicate(const Inst& guard) {
    const auto outcome = [&](const Term& condition) {
      return guard.immediate != 0 ? select(condition, 0, -1) : select(condition, -1, 0);
    };
    if (!is_inside(guard.operands[0])) {
      guard_if_entered(outcome(loop_.term(guard.operands[0])));
      return true;
    }
    const Inst test = fn_[guard.operands[0]];
    if (test.op != Op::Compare || !is_integer(fn_[test.operands[0]].type) || is_inside(test.operands[1])) return false;
    const Condition holds = guard.immediate != 0 ? test.condition() : negated(test.condition());
    if (holds == Condition::Eq) return fn_.constant(test.operands[1]) == 0 && predicate_alignment(test.operands[0]);
    const std::optional<Line> line = holds != Condition::Ne ? line_of(test.operands[0]) : std::nullopt;
    if (!line) return false;
    const Term extreme = ascends(holds) ? max(line->first, last_of(*line)) : min(line->first, last_of(*line));
    const Term passes = Term::apply(Op::Compare, Type::Bool, {extreme, wide(test.operands[1])}, test.immediate);
    guard_if_entered(line->room | room_within(line->first, kFurthestStart) | room_within(line->stride, kLongestStride) |
                     outcome(passes).to(Type::Long));
    return true;
  }

  bool predicate_alignment(ValueId low_bits) {
    const Inst masked = fn_[low_bits];
    const std::optional<Bits> mask = masked.op == Op::And ? fn_.constant(masked.operands[1]) : std::nullopt;
    if (!mask || !std::has_single_bit(static_cast<uint64_t>(*mask) + 1)) return false;
    // A heap segment adds the bit of its array's alignment.
    const Inst tested = fn_[masked.operands[0]];
    const bool adds_higher_bits = tested.op == Op::Or && (fn_.constant(tested.operands[1]).value_or(-1) & *mask) == 0;
    const std::optional<Line> line = line_of(adds_higher_bits ? tested.operands[0] : masked.operands[0]);
    if (line) guard_if_entered(line->room | -((line->first | line->stride) & *mask));
    return line.has_value();
  }

  // Spells the address of each next element as an invariant plus a counter, which is what a vectoriser looks for.
  bool make_consecutive(ValueId access) {
    const std::optional<Line> line =
        is_past_test(access) && !is_inside(fn_[access].operands[0]) ? line_of(fn_[access].operands[1]) : std::nullopt;
    const Bits size = classfile::size_of(fn_.symbol_of(fn_[access]).element);
    if (!line || fn_.constant(line->stride.value(loop_.preheader)) != size) return false;
    guard_if_entered(line->room);
    const auto [counter, is_new] = counters_.try_emplace(size);
    if (is_new) counter->second = loop_.add_induction(Type::Long, size);
    const ValueId offset =
        fn_.add_before(access, {Op::Add, Type::Long, {line->first.value(loop_.preheader), counter->second}});
    fn_[access].operands[1] = offset;
    return true;
  }

  PolledLoop& loop_;
  Function& fn_;
  const Counter& counter_;
  const Recurrences recurrences_;
  Term span_ = 0;  // Negative if the loop makes no trip.
  Term last_trip_ = 0;
  std::map<Bits, ValueId> counters_;  // By their steps.
};

}  // namespace

bool prepare_raw_loop(PolledLoop& loop) {
  Function& fn = loop.fn;
  if (!loop.loop.children.empty() || loop.loops.irreducible()) return false;
  const std::vector<ValueId> insts = instructions_of(loop);
  std::vector<ValueId> fences;
  for (size_t i = 0; i < insts.size(); ++i) {
    const Inst& inst = fn[insts[i]];
    if (inst.op == Op::Fence && fn.symbol_of(inst).ordering == Ordering::Publication &&
        fn[insts[i + 1]].op == Op::KeepAlive) {
      fences.push_back(insts[i]);
    } else if (inst.effect() == Effect::Runtime && !is_raw_access(fn, inst)) {
      return false;
    }
  }
  if (fences.empty()) return false;
  // One stays ahead of the loop, so that no check rises further, to a place where the thread can stop.
  fn.move(fences[0], loop.loop.preheader);
  for (const ValueId fence : std::span(fences).subspan(1)) fn.erase(fence);
  hoist_from(fn, loop.loops, loop.id, {&loop.loop.header, 1}, loop.entry_state());
  count_with_int(loop);
  return true;
}

void predicate_raw_loop(PolledLoop& loop, const Counter& counter) { Predicator(loop, counter).run(); }

}  // namespace craton::ir
