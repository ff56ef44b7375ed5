#include "offload-cache/policy/work_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "loops/induction.hpp"
#include "offload-cache/policy/rates.hpp"

namespace craton::offload {
namespace {

using ir::Op;

Work work_of(const ir::Function& fn, const ir::Inst& inst) {
  const bool computes = ir::is_arithmetic(inst.op) && inst.op != Op::Select && inst.op != Op::Bitcast;
  const bool is_double = computes && (inst.type == ir::Type::Double || fn[inst.operands[0]].type == ir::Type::Double);
  return {1, is_double ? 1.0 : 0.0, ir::is_access(inst.op) ? 1.0 : 0.0};
}

}  // namespace

WorkEstimate::WorkEstimate(const analyzer::KernelPlan& plan) {
  const ir::Function& body = plan.body;
  const ir::Dominators dominators(body);
  const ir::Loops loops(body, dominators);
  for (ir::LoopId loop = 0; loop < loops.all().size(); ++loop) {
    std::optional<Limits> limits;
    if (const std::optional<ir::CountedLoop> counted = ir::find_counted_loop(body, dominators, loops, loop)) {
      limits = {limits_.import(body, counted->counter.start), limits_.import(body, counted->counter.step),
                limits_.import(body, counted->bound), counted->counter.subtracts};
      if (std::max({limits->start, limits->step, limits->bound}) == ir::Expressions::kNone) limits.reset();
    }
    loops_.push_back({loops[loop].parent, limits, loops[loop].exits.size() == 1});
    has_unbounded_loop_ |= !limits;
  }
  has_unbounded_loop_ |=
      std::ranges::any_of(limits_.steps(), [](const auto& step) { return ir::is_builtin(step.operation.op); });
  for (const ir::Inst& inst : body.insts) {
    if (inst.op == Op::Const || inst.op == Op::Param || inst.op == Op::Array || inst.op == Op::Phi) continue;
    const ir::LoopId loop = loops.innermost(inst.block);
    (loop == ir::kNoLoop ? outside_loops_ : loops_[loop].work).add(work_of(body, inst), 1);
  }
}

uint64_t WorkEstimate::fewest_points_for(double operations) const {
  return loops_.empty() ? static_cast<uint64_t>(operations / outside_loops_.operations) : 0;
}

Work WorkEstimate::per_point(const analyzer::Binding& binding) const {
  Work work = outside_loops_;
  const std::vector<ir::Bits> values = typical_limits(binding);
  std::vector<double> trips_in_all;
  for (const InnerLoop& loop : loops_) {
    trips_in_all.push_back(trips_of(loop, values).value_or(prices::kTripsOfUnknownLoop) *
                           (loop.parent == ir::kNoLoop ? 1 : trips_in_all[loop.parent]));
    work.add(loop.work, trips_in_all.back());
  }
  return work;
}

double WorkEstimate::operations(const analyzer::Binding& binding) const {
  return per_point(binding).operations * static_cast<double>(binding.grid.points);
}

bool WorkEstimate::is_exact(const analyzer::Binding& binding) const {
  const std::vector<ir::Bits> values = typical_limits(binding);
  return std::ranges::all_of(loops_,
                             [&](const InnerLoop& loop) { return loop.has_one_exit && trips_of(loop, values); });
}

std::optional<double> WorkEstimate::operations_of(int64_t points) const {
  return loops_.empty() ? std::optional(static_cast<double>(points) * outside_loops_.operations) : std::nullopt;
}

std::vector<ir::Bits> WorkEstimate::typical_limits(const analyzer::Binding& binding) const {
  return limits_.run([&](const ir::Operation& input, const ir::Operands&) -> ir::Bits {
    if (input.op == Op::Param) return binding.scalars[input.immediate];
    return input.op == Op::GridIndex ? binding.grid.trips[input.immediate] / 2 : 0;
  });
}

std::optional<double> WorkEstimate::trips_of(const InnerLoop& loop, const std::vector<ir::Bits>& values) {
  if (!loop.limits || values[loop.limits->step] == 0) return std::nullopt;
  const auto [start, step, bound, subtracts] = *loop.limits;
  const double distance = static_cast<double>(values[bound]) - static_cast<double>(values[start]);
  const double trips = distance / static_cast<double>(values[step]);
  return std::max(std::ceil(subtracts ? -trips : trips), 1.0);
}

}  // namespace craton::offload
