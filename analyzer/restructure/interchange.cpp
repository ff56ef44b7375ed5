#include "analyzer/restructure/interchange.hpp"

#include <algorithm>
#include <map>

#include "ir/core/term.hpp"
#include "loops/outer_loop.hpp"

namespace craton::analyzer {
namespace {

using ir::kEntry;
using ir::LoopId;
using ir::Op;
using ir::Term;
using ir::Type;
using ir::ValueId;

// With its start, its step and its distance all within this, a counter cannot wrap.
constexpr int32_t kFarthest = 1 << 29;

// A loop's counter has this far to go, modulo 2^32, wherever it starts.
struct Span {
  Polynomial distance;
  int32_t step;  // Its magnitude.

  bool operator==(const Span&) const = default;
};

// Nothing may pass from one iteration to the next, or out of the loop, but through memory.
bool is_self_contained(const LoopNest& nest, LoopId id) {
  const ir::Loop& loop = nest.loops[id];
  const auto is_inside = [&](ValueId user) { return nest.contains(id, user); };
  return std::ranges::all_of(nest.fn.blocks[loop.header].insts, [&](ValueId value) {
    const ir::Inst& inst = nest.fn[value];
    const bool is_idle = inst.op == Op::Phi ? ir::find_induction(nest.fn, nest.loops, id, value).has_value()
                                            : inst.effect() != ir::Effect::Writes;
    return is_idle && std::ranges::all_of(nest.users[value], is_inside);
  });
}

std::optional<Span> span_of(const LoopNest& nest, LoopId id) {
  const std::optional<ir::CountedLoop>& counted = nest.limits[id].counted;
  if (!counted || nest.loops[id].exits.size() != 1 || counted->test != nest.loops[id].header ||
      counted->tested != counted->counter.phi || nest.fn[counted->tested].type != Type::Int ||
      counted->condition == ir::Condition::Ne || !is_self_contained(nest, id)) {
    return std::nullopt;
  }
  const bool ascends = ir::ascends(counted->condition);
  const int64_t step = nest.fn.constant(counted->counter.step).value_or(0) * (ascends ? 1 : -1);
  const Form distance = nest.forms[counted->bound] - nest.forms[counted->counter.start];
  if (step <= 0 || step >= kFarthest || counted->counter.subtracts || !distance.terms.empty()) return std::nullopt;
  const Polynomial last(ir::is_inclusive(counted->condition) ? 1 : 0);
  return Span{(ascends ? distance.base : -distance.base) + last, static_cast<int32_t>(step)};
}

// The loop around a store along which it takes the shortest steps, of those that could be brought out.
LoopId choose_loop(const LoopNest& nest, const ir::Inst& store) {
  LoopId best = ir::kNoLoop;
  int64_t shortest = INT64_MAX;
  for (LoopId loop = nest.loops.innermost(store.block); loop != kRoot; loop = nest.loops[loop].parent) {
    const Polynomial stride = nest.forms[store.operands[1]].coefficient(Variable::counter(loop));
    const int64_t length = std::abs(int64_t{stride.as_constant().value_or(INT32_MAX)});
    if (length == 0 || length >= shortest || !span_of(nest, loop)) continue;
    best = loop;
    shortest = length;
  }
  return best;
}

// Each iteration of the new loop repeats whatever lies outside the chosen loops, so that must be no loop of its own.
bool hold_all_work(const LoopNest& nest, const std::map<LoopId, Span>& chosen) {
  for (LoopId loop = 1; loop < nest.limits.size(); ++loop) {
    const ir::BlockId header = nest.loops[loop].header;
    const auto holds = [&](const auto& each) { return nest.loops.contains(each.first, header); };
    const auto holders = std::ranges::count_if(chosen, holds);
    if (holders > 1 || (holders == 0 && nest.loops[loop].children.empty())) return false;
  }
  return true;
}

}  // namespace

std::optional<Interchanged> interchange(const LoopNest& nest, uint32_t slot) {
  std::map<LoopId, Span> chosen;
  for (const ir::Inst& inst : nest.fn.insts) {
    if (inst.op != Op::Store) continue;
    const LoopId loop = choose_loop(nest, inst);
    if (loop == ir::kNoLoop) return std::nullopt;
    chosen.emplace(loop, *span_of(nest, loop));
  }
  if (!hold_all_work(nest, chosen)) return std::nullopt;
  const Span span = chosen.empty() ? Span{Polynomial(1), 1} : chosen.begin()->second;
  if (std::ranges::any_of(chosen, [&](const auto& each) { return each.second != span; })) return std::nullopt;

  Interchanged result = {nest.fn, chosen.size()};
  ir::Function& fn = result.nest;
  const auto check_below = [&](const ir::Cursor& cursor, const Term& value, int32_t limit) {
    fn.add(cursor.block, {Op::CheckBounds, Type::Void, {value.value(cursor), Term(limit).value(cursor)}});
  };
  std::vector<ir::CountedLoop> inner;
  for (const auto& [loop, own] : chosen) {
    inner.push_back(*nest.limits[loop].counted);
    const ir::Cursor preheader = {fn, nest.loops[loop].preheader, {}};
    check_below(preheader, Term(preheader, inner.back().counter.start) + kFarthest, 3 * kFarthest);
  }
  const ir::Cursor entry = {fn, kEntry, {}};
  const Term last = Term(entry, span.distance.emit(fn, kEntry)) - 1;
  check_below(entry, last, kFarthest);
  ir::hoist_loops(fn, nest.loops, inner, {slot, (last / span.step + 1).value(entry)});
  return result;
}

}  // namespace craton::analyzer
