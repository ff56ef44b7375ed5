#include "analyzer/prove/loop_nest.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "analyzer/prove/cursors.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::kEntry;
using ir::kNoValue;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

// Makes the entry block lead straight to the header, with the frame's slots for its values. Not even a constant start
// is kept, since the loop may be entered at any iteration.
void enter_at_header(ir::Function& fn, const ir::Loop& loop) {
  std::vector<BlockId> entries = fn.blocks[loop.header].predecessors;
  for (const BlockId latch : loop.latches) std::erase(entries, latch);

  ir::Replacements replacements;
  const std::vector<ValueId> slots = fn[find_state(fn, loop.header)].operands;
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    const ValueId value = slots[slot];
    if (value == kNoValue || fn.constant(value) || replacements.resolve(value) != value) continue;
    const ValueId parameter = fn.add(kEntry, {Op::Param, fn[value].type, {}, static_cast<int64_t>(slot)});
    if (fn[value].block == loop.header) {
      fn[value].operands.push_back(parameter);
    } else {
      replacements.add(value, parameter);
    }
  }
  replacements.apply(fn);

  // The phis' new operands are last, and stay there while the old edges go.
  if (const BlockId first = fn.blocks[kEntry].successors[0]; first != loop.header) fn.remove_edge(kEntry, first);
  for (const BlockId entry : entries) fn.remove_edge(entry, loop.header);
  fn.add_edge(kEntry, loop.header);
}

// x << n becomes x * (1 << n) where n is invariant, which makes it affine.
void turn_shifts_into_products(ir::Function& fn) {
  const HostValues host(fn);
  const size_t count = fn.insts.size();
  for (ValueId value = 0; value < count; ++value) {
    if (fn[value].op != Op::Shl || fn[value].block == kEntry) continue;
    const ValueId amount = fn[value].operands[1];
    if (!host.contains(amount) || fn.constant(amount)) continue;
    const ValueId one = fn.add_constant(fn[value].type, 1);
    const ValueId factor = fn.add(kEntry, {Op::Shl, fn[value].type, {one, amount}});
    fn[value].op = Op::Mul;
    fn[value].operands[1] = factor;
  }
}

}  // namespace

ValueId find_state(const ir::Function& fn, BlockId block) {
  for (const ValueId value : fn.blocks[block].insts) {
    if (fn[value].op == Op::State) return value;
  }
  return kNoValue;
}

ir::Function extract_loop(const ir::Function& method, const ir::Loops& loops, LoopId loop) {
  ir::Function fn = method;
  enter_at_header(fn, loops[loop]);
  for (const BlockId block : loops[loop].blocks) {
    const ValueId state = find_state(fn, block);
    if (state != kNoValue && block != loops[loop].header) fn.erase(state);
    if (fn.terminator(block).op == Op::Try) fn.keep_only_edge(block, fn.blocks[block].successors[0]);
    for (const BlockId successor : std::vector(fn.blocks[block].successors)) {
      if (loops.contains(loop, successor)) continue;
      const BlockId exit = fn.split_edge(block, successor);
      fn.remove_edge(exit, successor);
      fn[fn.blocks[exit].insts.back()].op = Op::Return;
    }
  }
  ir::after_step("extract_loop", fn);
  optimize_loop(fn);
  return fn;
}

void optimize_loop(ir::Function& fn) {
  ir::optimize(fn);
  ir::step("turn_shifts_into_products", fn, turn_shifts_into_products);
  ir::compact(fn);
  // Each round carries an exit value out through one more loop.
  for (uint32_t round = 0; round < 3; ++round) {
    if (ir::step("count_cursor_loops", fn, count_cursor_loops)) ir::optimize(fn);
    if (!ir::step("replace_exit_values", fn, ir::replace_exit_values)) break;
    ir::optimize(fn);
  }
  while (ir::step("remove_empty_loops", fn, ir::remove_empty_loops)) ir::optimize(fn);
}

LoopNest::LoopNest(ir::Function function)
    : fn(std::move(function)),
      dominators(fn),
      loops(fn, dominators),
      users(ir::find_users(fn)),
      host(fn),
      limits(loops.all().size()),
      forms(fn.insts.size()) {
  // Values are in reverse postorder, so a loop's limit is found after all that it depends on, and before its body.
  for (ValueId value = 0; value < forms.size(); ++value) {
    const BlockId block = fn[value].block;
    const LoopId loop = loops.innermost(block);
    if (loop != ir::kNoLoop && loops[loop].header == block && fn.blocks[block].insts[0] == value) {
      find_limits(loop);
    }
    if (ir::is_integer(fn[value].type)) forms[value] = form_of(value);
  }
}

ValueId LoopNest::state() const { return loops.all().empty() ? kNoValue : find_state(fn, loops[kRoot].header); }

Form LoopNest::form_of(ValueId value) const {
  const LoopId loop = loops.innermost(fn[value].block);
  if (loop != ir::kNoLoop && limits[loop].kind != LoopLimit::Kind::Unknown) {
    if (std::optional<Form> form = ir::induction_form(fn, loops, loop, value, forms)) return *std::move(form);
  }
  return ir::expand(fn, value, host.contains(value), forms);
}

void LoopNest::find_limits(LoopId loop) {
  for (const ir::CountedLoop& test : ir::find_counted_exits(fn, dominators, loops, loop)) {
    const LoopLimit limit = limit_of(test);
    if (!limits[loop].counted) limits[loop] = limit;
    if (loop == kRoot && limit.kind == LoopLimit::Kind::Fixed) root_limits.push_back(limit);
  }
  if (loop != kRoot || root_limits.empty()) return;
  limits[kRoot] = root_limits[0];
  std::ranges::copy_if(loops[kRoot].exits, std::back_inserter(early_exits), [&](ir::Edge exit) {
    return std::ranges::none_of(root_limits, [&](const LoopLimit& limit) { return limit.counted->test == exit.from; });
  });
}

LoopLimit LoopNest::limit_of(const ir::CountedLoop& counted) {
  LoopLimit limit = {.counted = counted};
  if (!host.contains(counted.counter.step)) return limit;
  const ir::Type type = fn[counted.counter.phi].type;
  limit.step =
      counted.counter.subtracts ? fn.add(kEntry, {Op::Neg, type, {counted.counter.step}}) : counted.counter.step;

  if (host.contains(counted.counter.start) && host.contains(counted.bound) &&
      (counted.offset == kNoValue || host.contains(counted.offset))) {
    limit.kind = LoopLimit::Kind::Fixed;
    limit.first = counted.counter.start;
    if (counted.offset != kNoValue) {
      limit.first = fn.add(kEntry, {counted.subtracts_offset ? Op::Sub : Op::Add, type, {limit.first, counted.offset}});
    }
  } else if (const std::optional<Polynomial> distance = find_distance(counted)) {
    limit.kind = LoopLimit::Kind::Window;
    limit.distance = materialize(*distance);
  }
  return limit;
}

std::optional<Polynomial> LoopNest::find_distance(const ir::CountedLoop& counted) const {
  if (fn[counted.tested].type != ir::Type::Int || counted.condition == ir::Condition::Ne) return std::nullopt;
  Form first = forms[counted.counter.start];
  if (counted.offset != kNoValue) {
    first = counted.subtracts_offset ? first - forms[counted.offset] : first + forms[counted.offset];
  }
  // The loop over a tile stops at min(start + size, n), so no later than at either.
  const bool ascends = ir::ascends(counted.condition);
  std::vector<ValueId> bounds = {counted.bound};
  if (const ir::Inst& bound = fn[counted.bound]; bound.op == (ascends ? Op::Min : Op::Max)) bounds = bound.operands;
  for (const ValueId bound : bounds) {
    const Form distance = ascends ? forms[bound] - first : first - forms[bound];
    if (distance.terms.empty()) return distance.base;
  }
  return std::nullopt;
}

bool LoopNest::is_past_test(LoopId loop, BlockId block) const {
  return dominators.dominates(limits[loop].counted->body, block);
}

bool LoopNest::is_early_exit(ir::Edge edge) const {
  return std::ranges::any_of(early_exits, [&](ir::Edge exit) { return exit.from == edge.from && exit.to == edge.to; });
}

bool LoopNest::runs_to_limit(LoopId loop) const {
  if (limits[loop].kind != LoopLimit::Kind::Fixed) return false;
  return loop == kRoot || std::ranges::all_of(loops[loop].exits, [&](ir::Edge exit) {
           return (exit.from == limits[loop].counted->test) != is_early_exit(exit);
         });
}

bool LoopNest::always_runs(const std::vector<BlockId>& blocks) const {
  const LoopId id = loops.innermost(blocks[0]);
  if (id == ir::kNoLoop) return blocks[0] == kEntry;
  const ir::Loop& loop = loops[id];
  if (!runs_to_limit(id)) return false;

  std::vector<bool> avoidable(fn.blocks.size());  // Whether an iteration can get past a block without running any.
  for (const BlockId block : loop.blocks) {
    const auto is_avoidable = [&](BlockId other) -> bool { return avoidable[other]; };
    avoidable[block] = std::ranges::count(blocks, block) == 0 &&
                       (block == loop.header || std::ranges::any_of(fn.blocks[block].predecessors, is_avoidable));
  }
  return !avoidable[loop.latches[0]] && always_runs({loop.preheader});
}

ValueId LoopNest::materialize(const Polynomial& polynomial) {
  const auto [at, is_new] = materialized_.try_emplace(polynomial);
  if (is_new) at->second = polynomial.emit(fn, kEntry);
  return at->second;
}

}  // namespace craton::analyzer
