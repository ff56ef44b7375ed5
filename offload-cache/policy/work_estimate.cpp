#include "offload-cache/policy/work_estimate.hpp"

#include <algorithm>
#include <cmath>

namespace craton::offload {
namespace {

using ir::Op;

constexpr double kTripsOfUnknownLoop = 16;
constexpr int kDeepestBound = 6;

// What `value` is at the middle of the grid, if no memory and no loop has a say in it.
std::optional<ir::Bits> typical_value(const ir::Function& fn, ir::ValueId value, const analyzer::Binding& binding,
                                      int depth = kDeepestBound) {
  const ir::Inst& inst = fn[value];
  if (inst.op == Op::Const) return inst.immediate;
  if (inst.op == Op::Param) return binding.scalars[inst.immediate];
  if (inst.op == Op::GridIndex) return binding.grid.trips[inst.immediate] / 2;
  if (inst.effect() != ir::Effect::Pure || inst.operands.empty() || depth == 0) return std::nullopt;
  std::vector<ir::Bits> operands;
  for (const ir::ValueId operand : inst.operands) {
    const std::optional<ir::Bits> bits = typical_value(fn, operand, binding, depth - 1);
    if (!bits) return std::nullopt;
    operands.push_back(*bits);
  }
  return ir::evaluate({inst.op, inst.type, fn[inst.operands[0]].type, inst.immediate}, operands);
}

// Whether typical_value is the value at every point.
bool is_uniform(const ir::Function& fn, ir::ValueId value, int depth = kDeepestBound) {
  const ir::Inst& inst = fn[value];
  if (inst.op == Op::Const || inst.op == Op::Param) return true;
  if (inst.effect() != ir::Effect::Pure || inst.operands.empty() || depth == 0) return false;
  return std::ranges::all_of(inst.operands, [&](ir::ValueId operand) { return is_uniform(fn, operand, depth - 1); });
}

bool has_uniform_trips(const ir::Function& fn, const ir::CountedLoop& loop) {
  return is_uniform(fn, loop.counter.start) && is_uniform(fn, loop.counter.step) && is_uniform(fn, loop.bound);
}

Work work_of(const ir::Function& fn, const ir::Inst& inst) {
  const bool computes =
      inst.effect() == ir::Effect::Pure && !inst.operands.empty() && inst.op != Op::Select && inst.op != Op::Bitcast;
  const bool is_double = computes && (inst.type == ir::Type::Double || fn[inst.operands[0]].type == ir::Type::Double);
  return {1, is_double ? 1.0 : 0.0, inst.op == Op::Load || inst.op == Op::Store ? 1.0 : 0.0};
}

}  // namespace

WorkEstimate::WorkEstimate(const analyzer::KernelPlan& plan) : body_(plan.body) {
  const ir::Dominators dominators(body_);
  const ir::Loops loops(body_, dominators);
  for (ir::LoopId loop = 0; loop < loops.all().size(); ++loop) {
    loops_.push_back(
        {loops[loop].parent, ir::find_counted_loop(body_, dominators, loops, loop), loops[loop].exits.size() == 1});
    has_unbounded_loop_ |= !loops_.back().counted || !has_uniform_trips(body_, *loops_.back().counted);
  }
  for (const ir::Inst& inst : body_.insts) {
    if (inst.op == Op::Const || inst.op == Op::Param || inst.op == Op::Phi) continue;
    const ir::LoopId loop = loops.innermost(inst.block);
    (loop == ir::kNoLoop ? outside_loops_ : loops_[loop].work).add(work_of(body_, inst), 1);
  }
}

uint64_t WorkEstimate::fewest_points_for(double operations) const {
  return loops_.empty() ? static_cast<uint64_t>(operations / outside_loops_.operations) : 0;
}

Work WorkEstimate::per_point(const analyzer::Binding& binding) const {
  Work work = outside_loops_;
  std::vector<double> trips_in_all;
  for (const InnerLoop& loop : loops_) {
    trips_in_all.push_back(trips_of(loop, binding).value_or(kTripsOfUnknownLoop) *
                           (loop.parent == ir::kNoLoop ? 1 : trips_in_all[loop.parent]));
    work.add(loop.work, trips_in_all.back());
  }
  return work;
}

double WorkEstimate::operations(const analyzer::Binding& binding) const {
  return per_point(binding).operations * static_cast<double>(binding.grid.points);
}

bool WorkEstimate::is_exact(const analyzer::Binding& binding) const {
  return std::ranges::all_of(loops_,
                             [&](const InnerLoop& loop) { return loop.has_one_exit && trips_of(loop, binding); });
}

std::optional<double> WorkEstimate::operations_of(int64_t points) const {
  return loops_.empty() ? std::optional(static_cast<double>(points) * outside_loops_.operations) : std::nullopt;
}

std::optional<double> WorkEstimate::trips_of(const InnerLoop& loop, const analyzer::Binding& binding) const {
  if (!loop.counted) return std::nullopt;
  const ir::Induction& counter = loop.counted->counter;
  const std::optional<ir::Bits> start = typical_value(body_, counter.start, binding);
  const std::optional<ir::Bits> step = typical_value(body_, counter.step, binding);
  const std::optional<ir::Bits> bound = typical_value(body_, loop.counted->bound, binding);
  if (!start || !bound || step.value_or(0) == 0) return std::nullopt;
  const double trips = (static_cast<double>(*bound) - static_cast<double>(*start)) / static_cast<double>(*step);
  return std::max(std::ceil(counter.subtracts ? -trips : trips), 1.0);
}

}  // namespace craton::offload
