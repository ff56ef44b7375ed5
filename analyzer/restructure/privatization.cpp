#include "analyzer/restructure/privatization.hpp"

#include <algorithm>
#include <map>

#include "ir/core/term.hpp"
#include "loops/outer_loop.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::kEntry;
using ir::LoopId;
using ir::Op;
using ir::Term;
using ir::Type;
using ir::ValueId;

// A loop that writes one element after another, in every iteration of the root and before any other access.
struct Fill {
  LoopId loop;
  Polynomial first;
  Polynomial count;
};

std::optional<Fill> find_fill(const LoopNest& nest, const std::vector<ValueId>& accesses) {
  const ir::Function& fn = nest.fn;
  const LoopId loop = nest.loops.innermost(fn[accesses[0]].block);
  if (loop == ir::kNoLoop || loop == kRoot || !nest.runs_to_limit(loop)) return std::nullopt;
  const ir::CountedLoop& counted = *nest.limits[loop].counted;
  const Form& subscript = nest.forms[fn[accesses[0]].operands[1]];
  const int32_t stride = subscript.coefficient(Variable::counter(loop)).as_constant().value_or(0);
  if (subscript.terms.size() != 1 || (stride != 1 && stride != -1) || !ir::counts_by_one(fn, counted) ||
      fn[counted.tested].type != Type::Int) {
    return std::nullopt;
  }
  std::vector<BlockId> fillers;
  for (const ValueId access : accesses) {
    const ir::Inst& inst = fn[access];
    if (nest.dominators.dominates(counted.exit, inst.block)) continue;
    if (!nest.contains(loop, access) || !nest.is_past_test(loop, inst.block) ||
        nest.forms[inst.operands[1]] != subscript) {
      return std::nullopt;
    }
    const auto comes_first = [&](BlockId filler) { return nest.dominators.dominates(filler, inst.block); };
    if (std::ranges::any_of(fillers, comes_first)) continue;
    if (inst.op != Op::Store || nest.loops.innermost(inst.block) != loop) return std::nullopt;
    fillers.push_back(inst.block);
  }
  if (fillers.empty() || !nest.always_runs(fillers)) return std::nullopt;
  const Polynomial distance = nest.forms[counted.bound].base - nest.forms[counted.counter.start].base;
  const Polynomial count =
      (ir::ascends(counted.condition) ? distance : -distance) + Polynomial(ir::is_inclusive(counted.condition) ? 1 : 0);
  return Fill{loop, stride == 1 ? subscript.base : subscript.base - count + Polynomial(1), count};
}

// Whether neighbouring iterations of the root work on neighbouring elements, and so should on their copies too.
bool has_neighbours_along_root(const LoopNest& nest) {
  return std::ranges::any_of(nest.fn.insts, [&](const ir::Inst& inst) {
    if (!ir::is_access(inst.op) || nest.loops.innermost(inst.block) == kRoot) return false;
    const Polynomial stride = nest.forms[inst.operands[1]].coefficient(Variable::counter(kRoot));
    return stride == Polynomial(1) || stride == -Polynomial(1);
  });
}

class Privatizer {
 public:
  Privatizer(const LoopNest& nest, StageFrame& frame)
      : nest_(nest), frame_(frame), result_{nest.fn, {}, {}}, interleaves_(has_neighbours_along_root(nest)) {}

  void privatize(ValueId array, const std::vector<ValueId>& accesses, const Fill& fill) {
    // Only if they all run has the last iteration written the whole stretch.
    for (LoopId loop = fill.loop; loop != kRoot; loop = nest_.loops[loop].parent) {
      const LoopLimit& limit = nest_.limits[loop];
      const std::vector<ValueId> sides = {limit.first, limit.counted->bound};
      if (fn_[sides[0]].type != fn_[sides[1]].type) return;
      const auto condition = static_cast<int64_t>(limit.counted->condition);
      require(Term(entry_, fn_.add(kEntry, {Op::Compare, Type::Bool, sides, condition})));
    }
    const Term trips = {entry_, nest_.limits[kRoot].counted->bound};
    const Term count = {entry_, fill.count.emit(fn_, kEntry)};
    // Slices start at cache lines, and a pitch that is an odd number of them spreads over the whole cache.
    const Term pitch = ((((interleaves_ ? trips : count) + 15) >> 4) | 1) << 4;
    const Term length = pitch.to(Type::Long) * (interleaves_ ? count : trips).to(Type::Long);
    const uint32_t original = fn_[array].immediate;
    const ir::Element element = fn_[accesses[0]].element();
    const uint32_t slot = frame_.add_temporary(element, frame_.lengths.import(fn_, length.value(entry_)),
                                               "the copies of " + frame_.names[original]);
    const Copies copies = {fn_.add(kEntry, {Op::Param, Type::Ref, {}, slot}), fill.first.emit(fn_, kEntry),
                           count.value(entry_), pitch.value(entry_)};
    result_.slots.push_back(original);
    result_.last_values.push_back(copy_last_values(array, element, copies, (trips - 1).value(entry_)));
    for (const ValueId access : accesses) redirect(access, copies, !nest_.contains(fill.loop, access));
  }

  Privatized finish() && { return std::move(result_); }

 private:
  // Host values.
  struct Copies {
    ValueId array;
    ValueId first;
    ValueId count;
    ValueId pitch;
  };

  ValueId add_subscript(ir::Function& fn, ValueId user, const Copies& copies, ValueId iteration, ValueId offset) const {
    const ValueId slice = fn.add_before(user, {Op::Mul, Type::Int, {interleaves_ ? offset : iteration, copies.pitch}});
    return fn.add_before(user, {Op::Add, Type::Int, {slice, interleaves_ ? iteration : offset}});
  }

  void redirect(ValueId access, const Copies& copies, bool may_stray) {
    const ValueId offset = fn_.add_before(access, {Op::Sub, Type::Int, {fn_[access].operands[1], copies.first}});
    if (may_stray) fn_.add_before(access, {Op::CheckBounds, Type::Void, {offset, copies.count}});
    const ValueId subscript = add_subscript(fn_, access, copies, nest_.limits[kRoot].counted->tested, offset);
    fn_[access].operands[0] = copies.array;
    fn_[access].operands[1] = subscript;
  }

  ir::Function copy_last_values(ValueId array, ir::Element element, const Copies& copies, ValueId last) const {
    ir::Function fn = fn_;
    fn.remove_edge(kEntry, fn.blocks[kEntry].successors[0]);
    for (ValueId value = 0; value < fn.insts.size(); ++value) {
      if (fn[value].op == Op::Return) fn[value].op = Op::Unwind;
    }
    const BlockId body = fn.add_block();
    fn.add_edge(kEntry, body);
    const ValueId end = fn.add(body, {Op::Return});
    const ValueId offset = ir::add_outer_loop(fn, {frame_.hoisted_iteration, copies.count});
    const auto of_element = static_cast<int64_t>(element);
    const ValueId from = add_subscript(fn, end, copies, last, offset);
    const ValueId value = fn.add_before(end, {Op::Load, ir::type_of(element), {copies.array, from}, of_element});
    const ValueId to = fn.add_before(end, {Op::Add, Type::Int, {copies.first, offset}});
    fn.add_before(end, {Op::Store, Type::Void, {array, to, value}, of_element});
    return fn;
  }

  const LoopNest& nest_;
  StageFrame& frame_;
  Privatized result_;
  const bool interleaves_;
  ir::Function& fn_ = result_.nest;
  const ir::Cursor entry_ = {fn_, kEntry, {}};
};

}  // namespace

std::optional<Privatized> privatize(const LoopNest& nest, StageFrame& frame) {
  std::map<ValueId, std::vector<ValueId>> accesses;  // By array, in the order of the code.
  for (ValueId value = 0; value < nest.forms.size(); ++value) {
    if (ir::is_access(nest.fn[value].op)) accesses[nest.fn[value].operands[0]].push_back(value);
  }
  Privatizer privatizer(nest, frame);
  for (const auto& [array, own] : accesses) {
    if (std::ranges::none_of(own, [&](ValueId access) { return nest.fn[access].op == Op::Load; })) continue;
    const std::optional<Fill> fill = find_fill(nest, own);
    if (fill) privatizer.privatize(array, own, *fill);
  }
  Privatized privatized = std::move(privatizer).finish();
  return privatized.slots.empty() ? std::nullopt : std::optional(std::move(privatized));
}

}  // namespace craton::analyzer
