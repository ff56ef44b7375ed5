#include "analyzer/dependence.hpp"

#include <algorithm>
#include <cstdlib>

#include "analyzer/interval.hpp"

namespace craton::analyzer {
namespace {

using ir::LoopId;

// A loop that is worth a launch is taken to make at least this many iterations, unless constants say otherwise.
constexpr int64_t kAssumedTrips = 1024;

int64_t likely_trips(const LoopNest& nest, LoopId loop) {
  const LoopLimit& limit = nest.limits[loop];
  const std::optional<ir::Bits> step = nest.fn.constant(limit.step);
  // The root may be entered at any iteration, but mostly counts up from 0.
  const std::optional<ir::Bits> first = loop == kRoot && step > 0 ? 0 : nest.fn.constant(limit.first);
  const std::optional<ir::Bits> bound = nest.fn.constant(limit.counted->bound);
  if (!first || !step || !bound) return kAssumedTrips;
  const int64_t trips = count_trips(*first, *step, limit.counted->condition, *bound, nest.fn[limit.first].type);
  return trips == 0 ? kAssumedTrips : trips;
}

// Whether the subscript stands still along a dimension, or another loop can take back its step.
bool repeats(const Form& form, const std::vector<LoopId>& loops) {
  return std::ranges::any_of(loops, [&](LoopId loop) {
    const Polynomial stride = form.coefficient(Variable::counter(loop));
    return stride.is_zero() || std::ranges::any_of(form.terms, [&](const auto& term) {
             return term.first.kind == Variable::Kind::Counter && term.first.id != loop &&
                    (term.second == stride || term.second == -stride);
           });
  });
}

// Whether `b` is `a` a few iterations along a dimension.
bool trails(const LoopNest& nest, const Form& a, const Form& b, const std::vector<LoopId>& loops) {
  const Form difference = a - b;
  return difference.terms.empty() && std::ranges::any_of(loops, [&](LoopId loop) {
           const std::optional<int64_t> distance = difference.base.ratio_to(a.coefficient(Variable::counter(loop)));
           return distance && std::abs(*distance) < likely_trips(nest, loop);
         });
}

}  // namespace

std::optional<Conflict> find_conflict(const LoopNest& nest, const std::vector<Touch>& touches,
                                      const std::vector<LoopId>& loops) {
  using enum Conflict::Kind;
  for (const Touch& store : touches) {
    const ir::Inst& inst = nest.fn[store.inst];
    if (inst.op != ir::Op::Store || !store.needs_proof) continue;
    const Form& written = nest.forms[inst.operands[1]];
    const bool is_affine =
        std::ranges::all_of(written.terms, [](const auto& term) { return term.first.kind == Variable::Kind::Counter; });
    if (!store.bounded) return Conflict{Unknown, store.inst, store.inst};
    if (repeats(written, loops)) return Conflict{is_affine ? Repeated : Unknown, store.inst, store.inst};
    for (const Touch& other : touches) {
      const std::vector<ir::ValueId>& operands = nest.fn[other.inst].operands;
      if (operands[0] != inst.operands[0]) continue;
      if (!other.bounded) return Conflict{Unknown, store.inst, other.inst};
      if (trails(nest, written, nest.forms[operands[1]], loops)) return Conflict{Carried, store.inst, other.inst};
    }
  }
  return std::nullopt;
}

}  // namespace craton::analyzer
