#include "analyzer/prove/range_builder.hpp"

#include <algorithm>

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::Condition;
using ir::LoopId;
using ir::Op;
using ir::ValueId;
using Kind = RangeStep::Kind;

constexpr RangeId kAnyInt = 0;
constexpr RangeId kAnyLong = 1;
constexpr uint32_t kNothingKnown = 0;

// Past these, a value may be anything.
constexpr size_t kMaxRanges = 16384;
constexpr int kMaxDepth = 48;

}  // namespace

RangeBuilder::RangeBuilder(LoopNest& nest, Footprint& footprint)
    : nest_(nest),
      footprint_(footprint),
      contexts_{{kNothingKnown, ir::kNoValue, true, ir::kEntry}},
      block_contexts_(nest.fn.blocks.size(), kNothingKnown) {
  add({}, {});
  add({.interval = Interval::any_long()}, {});
  // No edge is critical, so the way into a block with one predecessor says how a branch went.
  for (const BlockId block : nest.dominators.order()) {
    const BlockId above = nest.dominators.parent(block);
    if (above == ir::kNoBlock) continue;
    block_contexts_[block] = block_contexts_[above];
    if (nest.fn.blocks[block].predecessors.size() == 1 && nest.fn.terminator(above).op == Op::Branch) {
      block_contexts_[block] = assume(block_contexts_[above], nest.fn.terminator(above).operands[0],
                                      nest.fn.blocks[above].successors[0] == block, block);
    }
  }
}

Subscript RangeBuilder::subscript(ValueId index, BlockId block) {
  const ContextId context = block_contexts_[block];
  Form form = nest_.forms[index];
  for (LoopId loop = nest_.loops.innermost(block); loop != ir::kNoLoop; loop = nest_.loops[loop].parent) {
    if (nest_.limits[loop].kind != LoopLimit::Kind::Unknown) form.terms.try_emplace(Variable::counter(loop));
  }
  const auto on_host = [&](const Polynomial& each) {
    return footprint_.code.import(nest_.fn, nest_.materialize(each));
  };
  Subscript result = {on_host(form.base), {}, range(index, context)};
  for (const auto& [variable, coefficient] : form.terms) {
    result.terms.push_back({on_host(coefficient), range_of_variable(variable, context),
                            variable.kind == Variable::Kind::Counter ? variable.id : ir::kNoLoop});
  }
  return result;
}

std::optional<RangeId> RangeBuilder::failures_of(const ir::Inst& check) {
  const ir::Inst tested = nest_.fn[check.operands[0]];
  // One that always fails is decided by the branch above it.
  Context failing = contexts_[block_contexts_[check.block]];
  if (tested.op == Op::Select) {
    const std::optional<ir::Bits> if_true = nest_.fn.constant(tested.operands[1]);
    const std::optional<ir::Bits> if_false = nest_.fn.constant(tested.operands[2]);
    if (!if_true || !if_false || (if_true == 0) == (if_false == 0)) return std::nullopt;
    failing = {block_contexts_[check.block], tested.operands[0], if_true == 0, check.block};
  } else if (tested.op != Op::Const || failing.condition == ir::kNoValue) {
    return std::nullopt;
  }
  const ir::Inst compare = nest_.fn[failing.condition];
  const auto is_affine = [&](ValueId side) {
    return nest_.fn[side].type == ir::Type::Int && std::ranges::all_of(nest_.forms[side].terms, [](const auto& term) {
             return term.first.kind == Variable::Kind::Counter;
           });
  };
  if (compare.op != Op::Compare || !std::ranges::all_of(compare.operands, is_affine)) return std::nullopt;
  const RangeId left = range(compare.operands[0], failing.parent);
  const RangeId right = range(compare.operands[1], failing.parent);
  const Condition condition = failing.holds ? compare.condition() : ir::negated(compare.condition());
  const RangeId difference =
      range_of_form(nest_.forms[compare.operands[0]] - nest_.forms[compare.operands[1]], failing.parent);
  return add({.kind = Kind::Violations, .operands = {left, right, difference}, .condition = condition}, {});
}

std::vector<std::pair<HostId, bool>> RangeBuilder::premises_of(BlockId block) {
  std::vector<std::pair<HostId, bool>> premises;
  for (ContextId at = block_contexts_[block]; at != kNothingKnown; at = contexts_[at].parent) {
    const Context& context = contexts_[at];
    if (nest_.host.contains(context.condition))
      premises.emplace_back(footprint_.code.import(nest_.fn, context.condition), context.holds);
  }
  return premises;
}

bool RangeBuilder::is_bounded(const Subscript& subscript) const {
  return bounds_[subscript.range].both() || has_bounded_terms(subscript);
}

bool RangeBuilder::has_bounded_terms(const Subscript& subscript) const {
  return std::ranges::all_of(subscript.terms, [&](const Subscript::Term& term) { return bounds_[term.range].both(); });
}

RangeBuilder::ContextId RangeBuilder::assume(ContextId parent, ValueId condition, bool holds, BlockId block) {
  const auto [at, is_new] = assumed_.try_emplace({parent, condition, holds, block}, contexts_.size());
  if (is_new) contexts_.push_back({parent, condition, holds, block});
  return at->second;
}

RangeId RangeBuilder::add(const RangeStep& step, Bounds bounds) {
  footprint_.ranges.push_back(step);
  bounds_.push_back(bounds);
  return bounds_.size() - 1;
}

RangeId RangeBuilder::host(ValueId value) {
  const auto [at, is_new] = known_.try_emplace({value, kNothingKnown});
  if (is_new) at->second = add({.kind = Kind::Host, .id = footprint_.code.import(nest_.fn, value)}, {true, true});
  return at->second;
}

RangeId RangeBuilder::arithmetic(Op op, RangeId a, RangeId b, ir::Type type) {
  const Bounds x = bounds_[a];
  const Bounds y = bounds_[b];
  Bounds bounds = {x.both() && y.both(), x.both() && y.both()};
  if (op == Op::Min) bounds = {x.low && y.low, x.high || y.high};
  if (op == Op::Max) bounds = {x.low || y.low, x.high && y.high};
  if (op == Op::And) bounds = {x.low || y.low, x.both() || y.both()};
  if (op == Op::Rem) bounds = {x.low && y.both(), y.both()};
  if (op == Op::Ushr) bounds.low = true;
  return add({.kind = type == ir::Type::Int ? Kind::Arithmetic : Kind::LongArithmetic, .operands = {a, b}, .op = op},
             bounds);
}

RangeId RangeBuilder::low_words(RangeId longs) {
  return bounds_[longs].both() ? add({.kind = Kind::LowWords, .operands = {longs}}, {true, true}) : kAnyInt;
}

RangeId RangeBuilder::either(RangeId a, RangeId b) {
  return add({.kind = Kind::Hull, .operands = {a, b}},
             {bounds_[a].low && bounds_[b].low, bounds_[a].high && bounds_[b].high});
}

RangeId RangeBuilder::range(ValueId value, ContextId context) {
  return nest_.fn[value].type == ir::Type::Int ? range_of_integer(value, context) : kAnyInt;
}

RangeId RangeBuilder::range_of_integer(ValueId value, ContextId context) {
  const bool is_long = nest_.fn[value].type == ir::Type::Long;
  if (nest_.host.contains(value)) return host(value);
  if (const auto found = known_.find({value, context}); found != known_.end()) return found->second;
  if (known_.size() > kMaxRanges || depth_ == kMaxDepth) return is_long ? kAnyLong : kAnyInt;

  ++depth_;
  RangeId result = is_long ? range_of_long(value, context) : range_by_definition(value, context);
  for (ContextId at = context; at != kNothingKnown; at = contexts_[at].parent) {
    const ir::Inst compare = nest_.fn[contexts_[at].condition];
    if (compare.op != Op::Compare || std::ranges::count(compare.operands, value) != 1) continue;
    const bool is_left = compare.operands[0] == value;
    Condition condition = contexts_[at].holds ? compare.condition() : ir::negated(compare.condition());
    if (!is_left) condition = ir::swapped(condition);
    // The other side is bounded by earlier facts only, or the two would ask each other for ever.
    const RangeId other = range_of_integer(compare.operands[is_left ? 1 : 0], contexts_[at].parent);
    Bounds bounds = bounds_[result];
    bounds.low |= bounds_[other].low && condition != Condition::Ne && !ir::ascends(condition);
    bounds.high |= bounds_[other].high && (condition == Condition::Eq || ir::ascends(condition));
    result = add({.kind = Kind::Refine, .operands = {result, other}, .condition = condition}, bounds);
  }
  --depth_;
  return known_[{value, context}] = result;
}

RangeId RangeBuilder::range_by_definition(ValueId value, ContextId context) {
  const ir::Inst inst = nest_.fn[value];
  switch (inst.op) {
    case Op::Phi: return range_of_phi(value, context);
    case Op::Convert: {
      if (nest_.fn[inst.operands[0]].type != ir::Type::Long) return kAnyInt;
      const RangeId of_form = range_of_form(nest_.forms[value], context);
      const RangeId of_long = low_words(range_of_integer(inst.operands[0], context));
      return of_long == kAnyInt ? of_form : add({.kind = Kind::Refine, .operands = {of_form, of_long}}, {true, true});
    }
    case Op::Load:
    case Op::Narrow:
      return inst.element() == ir::Element::Char ? add({.interval = {0, UINT16_MAX}}, {.low = true}) : kAnyInt;
    case Op::Select: {
      const BlockId block = contexts_[context].block;
      const RangeId if_true = range(inst.operands[1], assume(context, inst.operands[0], true, block));
      return either(if_true, range(inst.operands[2], assume(context, inst.operands[0], false, block)));
    }
    default: break;
  }
  const RangeId left = range(inst.operands[0], context);
  const RangeId result = arithmetic(inst.op, left, range(inst.operands.back(), context));
  // The top bits of a hash make a subscript, whatever the hash is.
  if (inst.op == Op::Ushr && (nest_.fn.constant(inst.operands[1]).value_or(0) & 31) >= 12) bounds_[result].high = true;
  return result;
}

RangeId RangeBuilder::range_of_phi(ValueId phi, ContextId context) {
  const BlockId block = nest_.fn[phi].block;
  const LoopId loop = nest_.loops.innermost(block);
  if (loop == ir::kNoLoop || nest_.loops[loop].header != block) {
    RangeId result = add({.interval = Interval::none()}, {true, true});
    for (const BlockId way : nest_.fn.blocks[block].predecessors) {
      result = either(result, range(nest_.fn.incoming(phi, way), block_contexts_[way]));
    }
    return result;
  }
  if (!nest_.forms[phi].terms.contains({Variable::Kind::Opaque, phi})) return range_of_form(nest_.forms[phi], context);

  const LoopLimit& limit = nest_.limits[loop];
  if (limit.step == ir::kNoValue || limit.counted->counter.phi != phi || limit.counted->condition == Condition::Ne) {
    return kAnyInt;
  }
  const ir::CountedLoop& counted = *limit.counted;
  if (counted.tested != phi && counted.tested != counted.counter.next) return kAnyInt;
  const ContextId before = block_contexts_[nest_.loops[loop].preheader];
  const RangeId start = range(counted.counter.start, before);
  const RangeId bound = range(counted.bound, before);
  const bool bounded = bounds_[start].both() && bounds_[bound].both();
  return add({.kind = Kind::Sweep,
              .operands = {start, bound, host(limit.step)},
              .condition = counted.condition,
              .to_exit = counted.tested == phi},
             {bounded, bounded});
}

RangeId RangeBuilder::range_of_long(ValueId value, ContextId context) {
  using enum Op;
  const ir::Inst inst = nest_.fn[value];
  if (inst.op == Phi) return range_of_long_phi(value, context);
  if (inst.op == Convert && nest_.fn[inst.operands[0]].type == ir::Type::Int) return range(inst.operands[0], context);
  if (inst.op == Select)
    return either(range_of_integer(inst.operands[1], context), range_of_integer(inst.operands[2], context));
  if (std::ranges::count(std::array{Add, Sub, Mul, Div, Rem, Neg, Shl, Shr, Ushr, And, Min, Max}, inst.op) == 0)
    return kAnyLong;
  const RangeId left = range_of_integer(inst.operands[0], context);
  return arithmetic(inst.op, left, range_of_integer(inst.operands.back(), context), ir::Type::Long);
}

RangeId RangeBuilder::range_of_long_phi(ValueId phi, ContextId context) {
  const LoopId loop = nest_.loops.innermost(nest_.fn[phi].block);
  if (loop == ir::kNoLoop) return kAnyLong;
  const std::optional<ir::Induction> induction = ir::find_induction(nest_.fn, nest_.loops, loop, phi);
  if (!induction) return kAnyLong;
  const ContextId before = block_contexts_[nest_.loops[loop].preheader];
  const RangeId start = range_of_integer(induction->start, before);
  const RangeId step = range_of_integer(induction->step, before);
  const LoopLimit& limit = nest_.limits[loop];
  if (limit.kind != LoopLimit::Kind::Unknown) {
    const RangeId trips =
        add({.kind = Kind::Trips, .operands = {range_of_variable(Variable::counter(loop), context)}}, {true, true});
    const RangeId travel = arithmetic(Op::Mul, step, trips, ir::Type::Long);
    return arithmetic(induction->subtracts ? Op::Sub : Op::Add, start, travel, ir::Type::Long);
  }
  // It stops within a step of its bound. If that step can wrap, so does the sum here.
  const ir::Bits stride = nest_.fn.constant(induction->step).value_or(0);
  if (!limit.counted || limit.counted->tested != phi || limit.counted->condition == Condition::Ne || stride == 0 ||
      (stride > 0) != ir::ascends(limit.counted->condition)) {
    return kAnyLong;
  }
  return either(start, arithmetic(Op::Add, range_of_integer(limit.counted->bound, before), step, ir::Type::Long));
}

RangeId RangeBuilder::range_of_form(const Form& form, ContextId context) {
  RangeId sum = host(nest_.materialize(form.base));
  for (const auto& [variable, coefficient] : form.terms) {
    const RangeId factor = host(nest_.materialize(coefficient));
    sum = arithmetic(Op::Add, sum, arithmetic(Op::Mul, factor, range_of_variable(variable, context)));
  }
  return sum;
}

RangeId RangeBuilder::range_of_variable(Variable variable, ContextId context) {
  if (variable.kind == Variable::Kind::Opaque) {
    const RangeId whole = range_of_integer(variable.id, context);
    return nest_.fn[variable.id].type == ir::Type::Long ? low_words(whole) : whole;
  }
  const LoopId loop = variable.id;
  // The root's last, partial pass is the interpreter's.
  const bool to_exit = loop != kRoot && !nest_.is_past_test(loop, contexts_[context].block);
  if (const auto found = counters_.find({loop, to_exit}); found != counters_.end()) return found->second;

  RangeStep step = {.kind = Kind::Counter, .id = loop, .to_exit = to_exit};
  if (const LoopLimit& limit = nest_.limits[loop]; limit.kind == LoopLimit::Kind::Window) {
    const RangeId bound = range(limit.counted->bound, block_contexts_[nest_.loops[loop].preheader]);
    step.kind = Kind::Window;
    step.operands = {host(limit.distance), bound, host(limit.step)};
    step.condition = limit.counted->condition;
  }
  return counters_[{loop, to_exit}] = add(step, {true, true});
}

}  // namespace craton::analyzer
