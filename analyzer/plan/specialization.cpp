#include "analyzer/plan/specialization.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/bind/heap_plan.hpp"
#include "analyzer/explain/source.hpp"
#include "analyzer/kernel/host_plan.hpp"
#include "analyzer/prove/loop_nest.hpp"
#include "ir/inlining/body.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"
#include "loops/strides.hpp"

namespace craton::analyzer {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

double as_number(Type type, ir::Bits bits) { return type == Type::Float ? ir::as_float(bits) : ir::as_double(bits); }

// Both round the same real number.
void multiply_by_exact_reciprocals(ir::Function& fn) {
  for (ValueId value = 0; value < fn.insts.size(); ++value) {
    const Type type = fn[value].type;
    if (fn[value].op != Op::Div || !ir::is_floating(type)) continue;
    const std::optional<ir::Bits> divisor = fn.constant(fn[value].operands[1]);
    if (!divisor || !has_exact_reciprocal(type, *divisor)) continue;
    const double reciprocal = 1 / as_number(type, *divisor);
    const ir::Bits bits = type == Type::Float ? ir::bits_of(static_cast<float>(reciprocal)) : ir::bits_of(reciprocal);
    const ValueId factor = fn.add_before(value, {Op::Const, type, {}, bits});
    fn[value].op = Op::Mul;
    fn[value].operands[1] = factor;
  }
}

class RoleFinder {
 public:
  explicit RoleFinder(const KernelPlan& plan)
      : fn_(plan.body), roles_(kMaxDimensions + plan.scalars.size()), in_subscript_(fn_.insts.size()) {
    std::fill_n(roles_.begin(), plan.dimensions, Role::Shape);
  }

  std::vector<Role> find() && {
    for (const ir::Inst& inst : fn_.insts) visit(inst);
    const ir::Dominators dominators(fn_);
    const ir::Loops loops(fn_, dominators);
    for (ir::LoopId loop = 0; loop < loops.all().size(); ++loop) {
      for (const ir::CountedLoop& counted : ir::find_counted_exits(fn_, dominators, loops, loop)) {
        for (const ValueId limit : {counted.counter.start, counted.counter.step, counted.bound}) visit_limit(limit);
      }
      for (const ValueId phi : fn_.phis(loops[loop].header)) {
        const std::optional<ir::Induction> induction = ir::find_induction(fn_, loops, loop, phi);
        if (induction && in_subscript_[phi]) give(induction->step, Role::Stride);
      }
    }
    return std::move(roles_);
  }

 private:
  void give(ValueId value, Role role) {
    if (fn_[value].op != Op::Param) return;
    Role& known = roles_[kMaxDimensions + fn_[value].immediate];
    known = std::max(known, role);
  }

  void visit(const ir::Inst& inst) {
    const std::vector<ValueId>& operands = inst.operands;
    switch (inst.op) {
      case Op::Div: return give(operands[1], ir::is_integer(inst.type) ? Role::Divisor : Role::FloatDivisor);
      case Op::Rem: return give(operands[1], ir::is_integer(inst.type) ? Role::Divisor : Role::Data);
      case Op::Load:
      case Op::Update:
      case Op::Store: return visit_subscript(operands[1]);
      case Op::Shl:
      case Op::Shr:
      case Op::Ushr:
      case Op::CheckBounds: return give(operands[1], Role::Shape);
      case Op::Compare:
        if (fn_[operands[0]].type == Type::Int && fn_.constant(operands[1])) give(operands[0], Role::Shape);
        return;
      default: return;
    }
  }

  void visit_subscript(ValueId subscript) {
    for (std::vector<ValueId> pending = {subscript}; !pending.empty();) {
      const ValueId value = pending.back();
      pending.pop_back();
      const ir::Inst& inst = fn_[value];
      if (in_subscript_[value] || inst.op == Op::Load || ir::is_floating(inst.type)) continue;
      in_subscript_[value] = true;
      for (const ValueId operand : inst.operands) {
        give(operand, inst.op == Op::Mul ? Role::Stride : Role::Shape);
        pending.push_back(operand);
      }
    }
  }

  // The bound of a window, as in `j < start + width`, is a step or two away from its scalar.
  void visit_limit(ValueId limit, int depth = 2) {
    give(limit, Role::TripCount);
    const Op op = fn_[limit].op;
    if (depth == 0 || (op != Op::Add && op != Op::Sub && op != Op::Min && op != Op::Max)) return;
    for (const ValueId operand : fn_[limit].operands) visit_limit(operand, depth - 1);
  }

  const ir::Function& fn_;
  std::vector<Role> roles_;
  std::vector<bool> in_subscript_;
};

// The slots at a loop's header that hold those parameters, or what has been computed from them alone.
std::vector<uint32_t> slots_that_follow(const ir::Body& body, ir::LoopId loop,
                                        const std::vector<uint32_t>& parameters) {
  const ir::Function& fn = body.fn;
  const std::vector<bool> needs_more = ir::reached_from(fn, [&](ValueId value) {
    const ir::Inst& inst = fn[value];
    return inst.op == Op::Param ? std::ranges::count(parameters, inst.immediate) == 0
                                : inst.effect() != ir::Effect::Pure;
  });
  std::vector<uint32_t> slots;
  const std::vector<ValueId>& state = fn[find_state(fn, body.loops[loop].header)].operands;
  for (uint32_t slot = 0; slot < state.size(); ++slot) {
    if (state[slot] != ir::kNoValue && !needs_more[state[slot]] && !fn.constant(state[slot])) slots.push_back(slot);
  }
  return slots;
}

std::vector<uint32_t> inputs_for(const HeapPlan& heap_plan, const std::vector<uint32_t>& slots) {
  std::vector<uint32_t> inputs;
  for (InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    const Input& input = heap_plan.inputs[id];
    const Path& path = heap_plan.paths[input.path];
    const bool is_array_in_slot = input.kind == Input::Kind::Array && path.step == Path::Step::Slot;
    if (input.kind != Input::Kind::Slot && !is_array_in_slot) continue;
    if (std::ranges::count(slots, is_array_in_slot ? path.slot : input.slot) != 0) inputs.push_back(id);
  }
  return inputs;
}

std::vector<LaunchValue> values_that_follow(const HostPlan& host, std::span<const uint32_t> slots) {
  std::vector<LaunchValue> values;
  const std::vector<bool> needs_others = host.grid_code.need_more_than(slots);
  const std::vector<bool> needs_any = host.grid_code.need_more_than({});
  for (uint32_t dimension = 0; dimension < host.dimensions.size(); ++dimension) {
    const std::vector<TripCount>& tests = host.dimensions[dimension].tests;
    // The outermost loop starts from wherever the frame has got to.
    const auto is_open = [&](const std::vector<bool>& unknown) {
      return std::ranges::any_of(tests, [&](const TripCount& test) {
        return unknown[test.bound] || unknown[test.step] || (dimension != 0 && unknown[test.first]);
      });
    };
    if (!is_open(needs_others) && is_open(needs_any)) values.push_back(dimension);
  }
  const std::vector<bool> is_unknown = host.scalar_code.need_more_than(slots);
  for (uint32_t scalar = 0; scalar < host.scalars.size(); ++scalar) {
    if (!is_unknown[host.scalars[scalar]]) values.push_back(kMaxDimensions + scalar);
  }
  return values;
}

}  // namespace

bool has_exact_reciprocal(Type type, ir::Bits bits) {
  int exponent = 0;
  const double fraction = std::frexp(as_number(type, bits), &exponent);
  return std::abs(fraction) == 0.5 && std::abs(exponent - 1) <= (type == Type::Float ? 126 : 1022);
}

KernelPlan specialize(const KernelPlan& plan, std::span<const Constant> constants) {
  KernelPlan variant = plan;
  const auto host = std::make_shared<HostPlan>(*plan.host);
  variant.host = host;
  for (const auto [value, bits] : constants) {
    if (is_trips(value)) {
      variant.fixed_trips[value] = bits;
      continue;
    }
    // The scalars that are left stay related to this one.
    const Polynomial known = host->scalar_forms[value - kMaxDimensions];
    for (Polynomial& form : host->scalar_forms) form = form.given(known, static_cast<uint32_t>(bits));
    for (ir::Inst& inst : variant.body.insts) {
      if (inst.op != Op::Param || kMaxDimensions + inst.immediate != value) continue;
      inst.op = Op::Const;
      inst.immediate = bits;
    }
  }
  const ir::CurrentMethod method(plan.method);
  ir::after_step("specialize", variant.body);
  ir::step("multiply_by_exact_reciprocals", variant.body, multiply_by_exact_reciprocals);
  ir::optimize(variant.body);
  // With these values a loop never ends, and the targets need a Return.
  if (std::ranges::count(variant.body.insts, Op::Return, &ir::Inst::op) == 0) variant.body = plan.body;
  return variant;
}

std::string describe(const KernelPlan& plan, std::span<const Constant> constants) {
  std::string text;
  for (const auto [value, bits] : constants) {
    const uint32_t index = is_trips(value) ? value : value - kMaxDimensions;
    const Type type = is_trips(value) ? Type::Long : plan.scalars[index];
    text += fmt::format("{}{} {} = {}", text.empty() ? "" : ", ", is_trips(value) ? "trips" : "scalar", index,
                        ir::is_floating(type) ? fmt::format("{}", as_number(type, bits)) : std::to_string(bits));
  }
  return text;
}

std::vector<Role> find_roles(const KernelPlan& plan) { return RoleFinder(plan).find(); }

void mark_named_values(const Source& source, const ir::Body& body, ir::LoopId loop, const HeapPlan* heap_plan,
                       std::vector<KernelPlan>& plans) {
  const std::vector<uint32_t> parameters = read_method_annotations(source.owner, source.method).specialized_slots;
  if (parameters.empty()) return;
  std::vector<uint32_t> slots = slots_that_follow(body, loop, parameters);
  if (heap_plan != nullptr) slots = inputs_for(*heap_plan, slots);
  for (KernelPlan& plan : plans) {
    plan.named_values = values_that_follow(*plan.host, slots);
    if (plan.in_place != nullptr) plan.in_place->named_values = plan.named_values;
    std::erase_if(plan.named_values, [&](LaunchValue value) { return value >= kMaxDimensions + plan.scalars.size(); });
  }
}

}  // namespace craton::analyzer
