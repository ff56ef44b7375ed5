#include "loops/polled_loop.hpp"

#include <algorithm>
#include <cstdlib>

namespace craton::ir {
namespace {

ValueId find_poll(const Function& fn, const Loop& loop) {
  const std::vector<ValueId>& insts = fn.blocks[loop.header].insts;
  const auto poll = std::ranges::find_if(insts, [&](ValueId value) { return fn[value].op == Op::Poll; });
  return poll != insts.end() ? *poll : kNoValue;
}

}  // namespace

PolledLoop::PolledLoop(Function& fn, const Dominators& dominators, const Loops& loops, LoopId id,
                       std::span<const LoopProfile> profiles)
    : fn(fn),
      dominators(dominators),
      loops(loops),
      id(id),
      loop(loops[id]),
      poll(find_poll(fn, loop)),
      profile(poll != kNoValue ? profiles[fn[poll].immediate] : LoopProfile{}),
      preheader{fn, loop.preheader, fn.terminator(loop.preheader).position} {}

// The Poll comes before all else that the header computes, so its state holds only phis and values from outside.
ValueId PolledLoop::entry_state(const void* flag) {
  if (entry_state_ == kNoValue) {
    Inst state = fn[fn[poll].state];
    for (ValueId& operand : state.operands) {
      if (fn[operand].block == loop.header) operand = fn.incoming(operand, loop.preheader);
    }
    entry_state_ = fn.add(loop.preheader, std::move(state));
  }
  if (flag == nullptr) return entry_state_;
  return fn.add(loop.preheader, {Op::FlaggedState, Type::Void, {entry_state_}, fn.add_symbol({"flag", flag})});
}

void PolledLoop::guard_entry(const Term& condition, const void* flag) {
  const ValueId holds = condition.value(preheader);
  if (fn.constant(holds) == 1) return;
  const ValueId state = entry_state(flag);
  fn.add(loop.preheader,
         {.op = Op::Guard, .operands = {holds}, .immediate = 1, .position = preheader.position, .state = state});
}

ValueId PolledLoop::add_induction(Type type, Bits step) {
  const ValueId phi = fn.add(loop.header, {Op::Phi, type});
  const ValueId zero = fn.add_constant(type, 0);
  const ValueId next = fn.add(loop.latches[0], {Op::Add, type, {phi, fn.add_constant(type, step)}});
  for (const BlockId way : fn.blocks[loop.header].predecessors)
    fn[phi].operands.push_back(way == loop.preheader ? zero : next);
  return phi;
}

std::optional<Counter> PolledLoop::count() {
  const std::optional<CountedLoop> counted = find_counted_loop(fn, dominators, loops, id);
  if (!counted || counted->tested != counted->counter.phi || fn[counted->tested].type != Type::Int) return std::nullopt;
  Counter counter = {*counted, static_cast<int32_t>(fn.constant(counted->counter.step).value_or(0))};
  if (counter.step == 0 || counter.counter.subtracts) return std::nullopt;
  const bool ascending = counter.step > 0;
  const Term start = term(counter.counter.start);
  const Term bound = term(counter.bound);

  // An iterator asks whether it has reached its end.
  if (counter.condition == Condition::Ne && std::abs(int64_t{counter.step}) == 1 && profile.has_failed != nullptr) {
    guard_entry(ascending ? start <= bound : start >= bound, profile.has_failed);
    counter.condition = ascending ? Condition::Lt : Condition::Gt;
    replace_test(fn, counter, counter.tested, counter.condition, counter.bound);
  }
  if (counter.condition == Condition::Ne || ascending != ascends(counter.condition)) return std::nullopt;

  const int64_t worst = fn.constant(counter.bound).value_or(ascending ? INT32_MAX : INT32_MIN);
  const int64_t furthest = counter.furthest_bound();
  if (ascending ? worst <= furthest : worst >= furthest) return counter;
  if (profile.has_failed == nullptr) return std::nullopt;
  guard_entry(ascending ? bound <= furthest : bound >= furthest, profile.has_failed);
  return counter;
}

}  // namespace craton::ir
