#include "ptx-emitter/tiles/patterns.hpp"

#include <algorithm>
#include <cstdlib>

#include "ptx-emitter/lower/builder.hpp"

namespace craton::ptx {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// In elements. At this stride and over, a warp's lanes have a sector each. One that is not known is taken to be so.
constexpr int64_t kScatteredStride = 8;

int64_t spread_of(std::optional<int64_t> stride) {
  return std::min(std::abs(stride.value_or(kScatteredStride)), kScatteredStride);
}

}  // namespace

AccessPatterns::AccessPatterns(const analyzer::KernelPlan& plan, const ThreadMapping& mapping, const ThreadCode& point)
    : plan(plan),
      mapping(mapping),
      point(point),
      fn(point.fn),
      dominators(fn),
      loops(fn, dominators),
      forms_(analyzer::kernel_forms(plan, fn)) {
  for (const uint32_t axis : {kX, kY}) {
    varies_[axis] = ir::depends_on(fn, axis < mapping.axes ? std::optional(mapping.dimension_of[axis]) : std::nullopt);
  }
}

std::optional<ir::Induction> AccessPatterns::find_induction(ValueId value, ir::LoopId loop) const {
  return loop == ir::kNoLoop ? std::nullopt : ir::find_induction(fn, loops, loop, value);
}

bool AccessPatterns::is_formula(ValueId value, ir::LoopId loop) const {
  std::vector<bool> seen(fn.insts.size());
  for (std::vector<ValueId> work = {value}; !work.empty();) {
    const ValueId next = work.back();
    work.pop_back();
    if (seen[next]) continue;
    seen[next] = true;
    if (const auto induction = find_induction(next, loop)) {
      work.insert(work.end(), {induction->start, induction->step});
    } else if (fn[next].effect() == ir::Effect::Pure && fn[next].op != Op::Accumulator) {
      work.insert(work.end(), fn[next].operands.begin(), fn[next].operands.end());
    } else {
      return false;
    }
  }
  return true;
}

// An induction moves from point to point as its start does, if its step is the same for all.
std::optional<analyzer::Polynomial> AccessPatterns::step_along(ValueId index, uint32_t axis) const {
  analyzer::Polynomial sum;
  for (const auto& [variable, coefficient] : forms_[index].terms) {
    if (!varies(variable.id, axis)) continue;
    std::optional<analyzer::Polynomial> step;
    const ir::LoopId loop = loops.innermost(fn[variable.id].block);
    if (fn[variable.id].op == Op::GridIndex) {
      step = analyzer::Polynomial(1);
    } else if (const auto induction = find_induction(variable.id, loop); induction && !varies(induction->step, axis)) {
      step = step_along(induction->start, axis);
    }
    if (!step) return std::nullopt;
    sum = sum + coefficient * *step;
  }
  return sum;
}

std::optional<int64_t> AccessPatterns::stride(ValueId index, uint32_t axis) const {
  const std::optional<analyzer::Polynomial> step = step_along(index, axis);
  return step ? step->as_constant() : std::nullopt;
}

std::optional<int32_t> AccessPatterns::distance(ValueId from, ValueId to) const {
  const analyzer::Form difference = forms_[to] - forms_[from];
  return difference.terms.empty() ? difference.base.as_constant() : std::nullopt;
}

bool AccessPatterns::runs_in_step(uint32_t axis) const {
  return std::ranges::none_of(fn.blocks, [&](const ir::Block& block) {
    return fn[block.insts.back()].op == Op::Branch && varies(block.insts.back(), axis);
  });
}

bool AccessPatterns::is_plain_load(ValueId value) const {
  const ir::Inst& inst = fn[value];
  return inst.op == Op::Load && fn[inst.operands[0]].op == Op::Array && point.arrays[array_of(fn, inst)].is_constant;
}

bool AccessPatterns::can_repeat_points() const {
  const std::vector<bool> is_false =
      ir::reached_from(fn, [&](ValueId value) { return fn[value].op == Op::Load && !is_plain_load(value); });
  return std::ranges::none_of(fn.insts, [&](const ir::Inst& inst) {
    return (inst.op == Op::Branch && is_false[inst.operands[0]]) ||
           (inst.op == Op::Update && is_false[inst.operands[2]]) ||
           (ir::is_access(inst.op) && is_false[inst.operands[1]]);
  });
}

std::optional<LaunchInt> AccessPatterns::launch_int(ValueId value) const {
  if (fn[value].type != ir::Type::Int) return std::nullopt;
  const auto [root, offset] = split_displacement(fn, value, INT32_MAX);
  if (root == ir::kNoValue) return LaunchInt{std::nullopt, static_cast<int32_t>(offset)};
  if (fn[root].op != Op::Param) return std::nullopt;
  return LaunchInt{static_cast<uint32_t>(fn[root].immediate), static_cast<int32_t>(offset)};
}

std::optional<CachedLoop> AccessPatterns::as_uniform_loop(ir::LoopId id) const {
  const ir::Loop& loop = loops[id];
  const auto end = std::ranges::find(fn.insts, Op::Return, &ir::Inst::op);
  if (loop.parent != ir::kNoLoop || loop.exits.size() != 1) return std::nullopt;
  if (end == fn.insts.end() || !dominators.dominates(loop.header, end->block)) return std::nullopt;
  const std::optional<ir::CountedLoop> counted = ir::find_counted_loop(fn, dominators, loops, id);
  if (!counted || counted->test != loop.header || counted->tested != counted->counter.phi) return std::nullopt;
  // The header runs once more for each chunk.
  if (std::ranges::any_of(fn.blocks[loop.header].insts, [&](ValueId value) { return ir::is_access(fn[value].op); })) {
    return std::nullopt;
  }
  if (point.padding) return CachedLoop{id, *counted, std::nullopt, {}};
  const std::optional<LaunchInt> first = launch_int(counted->counter.start);
  const std::optional<LaunchInt> bound = launch_int(counted->bound);
  const std::optional<ir::Bits> step = fn.constant(counted->counter.step);
  if (!first || !bound || !step) return std::nullopt;
  return CachedLoop{id, *counted, UniformLoop{*first, *bound, static_cast<int32_t>(*step), counted->condition}, {}};
}

std::optional<CachedLoad> AccessPatterns::as_cached_load(ValueId load, ir::LoopId loop,
                                                         const ir::Recurrences& recurrences) const {
  const ir::Inst& inst = fn[load];
  if (!is_plain_load(load)) return std::nullopt;
  const ValueId index = inst.operands[1];
  if (!loops.contains(loop, fn[index].block) || !is_formula(index, loop)) return std::nullopt;
  if (varies(index, kX) && varies(index, kY)) return std::nullopt;
  if (!varies(index, kX) && !varies(index, kY)) return CachedLoad{load, std::nullopt, true};

  const uint32_t axis = varies(index, kX) ? kX : kY;
  const std::optional<ir::Recurrence> by_trip = recurrences.of(index);
  const int64_t between_trips = spread_of(by_trip ? by_trip->stride.as_constant() : std::nullopt);
  const int64_t between_points = spread_of(stride(index, axis));
  if (mapping.axes == 1 && between_points == 1 && between_trips == kScatteredStride)
    return CachedLoad{load, axis, false, true};
  // Otherwise only rows gain on one axis: their loads come to be coalesced. Where a row is picked by something like i /
  // n, neighbours mostly read the same one already.
  const bool walks_a_row =
      step_along(index, axis) && between_points == kScatteredStride && between_trips <= kScatteredStride / 2;
  if (mapping.axes == 1 && !walks_a_row) return std::nullopt;
  return CachedLoad{load, axis, between_trips < between_points};
}

std::optional<CachedLoop> AccessPatterns::find_cached_loop(bool with_columns) const {
  for (ir::LoopId id = 0; id < loops.all().size(); ++id) {
    std::optional<CachedLoop> loop = as_uniform_loop(id);
    if (!loop) continue;
    const ir::Recurrences recurrences(fn, loops, id);
    for (const BlockId block : loops[id].blocks) {
      if (loops.innermost(block) != id || !dominators.dominates(block, loops[id].latches[0])) continue;
      for (const ValueId value : fn.blocks[block].insts) {
        const std::optional<CachedLoad> load = as_cached_load(value, id, recurrences);
        if (load && (with_columns || !load->walks_a_column)) loop->loads.push_back(*load);
      }
    }
    const auto gains = [&](const CachedLoad& load) { return load.axis || mapping.axes == 1; };
    if (std::ranges::any_of(loop->loads, gains)) return loop;
  }
  return std::nullopt;
}

std::vector<ValueId> AccessPatterns::find_transposed_loads() const {
  std::vector<ValueId> loads;
  for (const ValueId value : fn.blocks[ir::kEntry].insts) {
    if (!is_plain_load(value)) continue;
    const ValueId index = fn[value].operands[1];
    if (is_formula(index) && spread_of(stride(index, kY)) == 1 && spread_of(stride(index, kX)) == kScatteredStride)
      loads.push_back(value);
  }
  return loads;
}

}  // namespace craton::ptx
