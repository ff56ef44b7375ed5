#include "ir/inlining/emitter.hpp"

#include <algorithm>
#include <utility>

#include "ir/passes/passes.hpp"
#include "support/assert.hpp"

namespace craton::ir {
namespace {

constexpr int kDeepestObject = 5;

const Value* find_variable(const Flow& flow, VariableId variable) {
  const auto found = flow.variables.find(variable);
  return found == flow.variables.end() ? nullptr : &found->second;
}

// What is true of both.
Facts common_facts(const Facts& a, const Facts& b) {
  const ClassId bound = a.bound == b.bound ? a.bound : ClassId::None;
  return {bound, a.is_exact && b.is_exact && bound != ClassId::None, a.is_non_null && b.is_non_null};
}

}  // namespace

void Emitter::begin_attempt() {
  for (Inst& inst : fn.insts) {
    if (inst.block != kEntry || inst.effect() == Effect::Ends) inst.block = kNoBlock;
  }
  fn.blocks.resize(1);
  fn.blocks[kEntry].successors.clear();
  fn.sweep();
  first_of_attempt_ = fn.insts.size();
  flow = {};
  if (!keeps_shapes_ && !has_references) shapes.clear();
  is_final_ = keeps_shapes_ = true;
}

void Emitter::stop(Obstacle obstacle) {
  meet(obstacle);
  throw DeadEnd{};
}

ValueId Emitter::add(BlockId block, Inst inst) {
  inst.position = position;
  return fn.add(block, std::move(inst));
}

ValueId Emitter::add_pure(Inst inst) {
  return inst.operands.empty() ? add_to_entry(std::move(inst)) : add(flow.block, std::move(inst));
}

ValueId Emitter::add_to_entry(Inst inst) {
  const auto [at, is_new] = entry_values_.try_emplace({inst.op, inst.type, inst.operands, inst.immediate});
  if (is_new) at->second = add(kEntry, std::move(inst));
  return at->second;
}

ValueId Emitter::constant(Type type, Bits bits) { return add_to_entry({Op::Const, type, {}, bits}); }

ValueId Emitter::emit(Op op, Type type, std::vector<ValueId> operands, int64_t immediate) {
  Inst inst = {op, type, std::move(operands), immediate};
  if (inst.effect() == Effect::Throws && always_passes(fn, inst)) return kNoValue;
  if (needs_state(op)) inst.state = flow.state;
  CRATON_ASSERT(!has_references || !needs_state(op) || flow.state != kNoValue, "a new state follows each effect");
  if (inst.effect() != Effect::Pure) return add(flow.block, std::move(inst));
  if (!is_arithmetic(op)) return add_pure(std::move(inst));
  std::vector<Bits> constants;
  for (const ValueId operand : inst.operands) {
    if (const std::optional<Bits> bits = fn.constant(operand)) constants.push_back(*bits);
  }
  if (op == Op::Select && fn.constant(inst.operands[0])) return inst.operands[constants[0] != 0 ? 1 : 2];
  if (constants.size() != inst.operands.size()) return add_pure(std::move(inst));
  return constant(type, evaluate({op, type, fn[inst.operands[0]].type, immediate}, constants));
}

ValueId Emitter::compare(Condition condition, ValueId left, ValueId right) {
  return emit(Op::Compare, Type::Bool, {left, right}, static_cast<int64_t>(condition));
}

ValueId Emitter::to_flag(ValueId condition, bool when) {
  return emit(Op::Select, Type::Int, {condition, integer(when ? 1 : 0), integer(when ? 0 : 1)});
}

void Emitter::require(ValueId condition, bool holds) {
  if (has_references) {
    emit(Op::Guard, Type::Void, {condition}, holds ? 1 : 0);
  } else {
    emit(Op::Require, Type::Void, {to_flag(condition, holds)});
  }
}

Value Emitter::zero(classfile::Type type) {
  if (type == classfile::Type::Reference && !has_references) return Value::null();
  return primitive(constant(ir::type_of(type), 0));
}

bool Emitter::is_flag(ValueId value) const {
  const auto is_bit = [&](ValueId each) { return (fn.constant(each).value_or(2) & ~1) == 0; };
  const Inst& inst = fn[value];
  // A header's phi lacks the operands that are still to come.
  if (inst.op == Op::Phi && inst.operands.size() > 1) return std::ranges::all_of(inst.operands, is_bit);
  if (inst.op == Op::Select) return is_bit(inst.operands[1]) && is_bit(inst.operands[2]);
  return is_bit(value) || std::ranges::count(flags_, value) != 0;
}

Value Emitter::narrowed(const Value& value, classfile::Type type) {
  if (is_narrow(type)) return primitive(emit(Op::Narrow, Type::Int, {value.id}, static_cast<int64_t>(type)));
  if (type != classfile::Type::Boolean || is_flag(value.id)) return value;
  // `found |= test` must remain a reduction, so the mask goes to the operands.
  const Inst inst = fn[value.id];
  if (inst.op != Op::And && inst.op != Op::Or && inst.op != Op::Xor) {
    return primitive(emit(Op::And, Type::Int, {value.id, integer(1)}));
  }
  const auto masked = [&](ValueId id) { return is_flag(id) ? id : emit(Op::And, Type::Int, {id, integer(1)}); };
  return primitive(emit(inst.op, Type::Int, {masked(inst.operands[0]), masked(inst.operands[1])}));
}

// What an escaping object holds escapes with it. Finding that now saves attempts.
ValueId Emitter::real(const Value& value) {
  if (value.cases.empty()) return value.id;
  if (is_vector(value)) return boxing->box(value.cases[0]).id;
  const SiteId site = value.cases[0].id;
  if (escaping_.insert(site).second) {
    retry();
    const auto end = flow.variables.lower_bound((site + 1) * kMostParts);
    for (auto part = flow.variables.lower_bound(site * kMostParts); part != end; ++part) real(part->second);
  }
  return emit(Op::Thread, Type::Ref, {});  // Any reference will do for an attempt that is not the last.
}

bool Emitter::is_known_non_null(const Value& reference) const {
  if (reference.is_real() ? reference.facts.is_non_null : reference.find({}) == nullptr) return true;
  return std::ranges::count(flow.non_null, reference.id) != 0;
}

int32_t Emitter::code_of(const Referent& referent) {
  const ptrdiff_t code = std::ranges::find(codes_, referent.key()) - codes_.begin();
  if (code == std::ssize(codes_)) codes_.push_back(referent.key());
  return static_cast<int32_t>(code);
}

ValueId Emitter::tag_of(const Value& reference) {
  return reference.cases.size() == 1 ? integer(code_of(reference.cases[0])) : reference.id;
}

ValueId Emitter::is_null(const Value& reference) {
  if (is_known_non_null(reference)) return constant(Type::Bool, 0);
  if (reference.is_real()) return compare(Condition::Eq, reference.id, constant(Type::Ref, 0));
  return compare(Condition::Eq, tag_of(reference), integer(code_of({})));
}

Value Emitter::non_null(Value reference) {
  if (reference == Value::null() || (reference.is_real() && fn.constant(reference.id) == 0)) stop(Obstacle::Null);
  if (!is_known_non_null(reference)) {
    if (reference.is_real()) {
      emit(Op::CheckNull, Type::Void, {reference.id});
    } else {
      require(is_null(reference), false);
    }
    flow.non_null.push_back(reference.id);
  }
  reference.facts.is_non_null = reference.is_real();
  std::erase(reference.cases, Referent{});
  return reference;
}

void Emitter::jump_to(BlockId block) {
  emit(Op::Jump, Type::Void, {});
  fn.add_edge(flow.block, block);
}

Flow Emitter::branch(ValueId condition, double skew) {
  emit(Op::Branch, Type::Void, {condition}, bits_of(skew));
  const BlockId from = flow.block;
  Flow other = flow;
  for (Flow* way : {&flow, &other}) {
    way->block = fn.add_block();
    fn.add_edge(from, way->block);
  }
  return other;
}

Value Emitter::make_phis(const Value& shape, BlockId block) {
  const auto phi = [&](Type type) { return add(block, {Op::Phi, type}); };
  Value phis = shape;
  phis.id = kNoValue;
  phis.facts = {};
  if (shape.cases.empty() && shape.type != Type::Void) phis.id = phi(shape.type);
  if (shape.cases.size() > 1) phis.id = phi(Type::Int);
  for (Referent& referent : phis.cases) {
    if (referent.number != kNoValue)
      referent.number = phi(referent.kind == Referent::Kind::Vector ? Type::Vector : Type::Int);
    for (Value& part : referent.parts) part = make_phis(part, block);
  }
  return phis;
}

// Whatever the value is not, or if there is none, is zero.
void Emitter::feed(const Value& phis, const Value* value) {
  if (value != nullptr && value->type != phis.type) value = nullptr;
  if (is_vector(phis) && value == nullptr) value = &phis;
  if (has_references && !phis.cases.empty() && !is_vector(phis)) {
    if (value == nullptr || *value == phis) return;
    real(phis);
    real(*value);
    return;
  }
  const auto give = [&](ValueId phi, ValueId operand) {
    if (operand == kNoValue) operand = constant(fn[phi].type, 0);
    fn[phi].operands.push_back(operand);
  };
  if (phis.id != kNoValue) {
    give(phis.id, value == nullptr ? kNoValue : phis.cases.empty() ? real(*value) : tag_of(*value));
  }
  for (const Referent& referent : phis.cases) {
    const Referent* same = value != nullptr ? value->find(referent) : nullptr;
    if (referent.number != kNoValue) give(referent.number, same != nullptr ? same->number : kNoValue);
    for (size_t i = 0; i < referent.parts.size(); ++i) {
      feed(referent.parts[i], same != nullptr ? &same->parts[i] : nullptr);
    }
  }
}

Value Emitter::join(std::span<const Value* const> incoming) {
  if (std::ranges::all_of(incoming, [&](const Value* each) { return each != nullptr && *each == *incoming[0]; })) {
    return *incoming[0];
  }
  const auto is_lanes = [](const Value* each) { return each != nullptr && is_vector(*each); };
  if (has_references && !std::ranges::all_of(incoming, is_lanes)) return join_real(incoming);
  Value shape;
  for (const Value* value : incoming) {
    if (value != nullptr) widen(shape, *value);
  }
  Value phis = make_phis(shape, flow.block);
  for (const Value* value : incoming) feed(phis, value);
  return phis;
}

// An object that some way in lacks is dead. Different virtual ones could not be told apart at an exit.
Value Emitter::join_real(std::span<const Value* const> incoming) {
  Inst phi = {Op::Phi};
  std::optional<Facts> facts;
  bool may_be_null = false;
  if (std::ranges::any_of(incoming, [](const Value* each) { return each == nullptr || each->type == Type::Void; })) {
    return {};
  }
  for (const Value* value : incoming) {
    phi.operands.push_back(real(*value));
    phi.type = value->type;
    if (fn.constant(phi.operands.back()) == 0) {
      may_be_null = true;
    } else {
      facts = common_facts(facts.value_or(value->facts), value->facts);
    }
  }
  Value joined = {phi.type, phi.operands[0], {}, facts.value_or(Facts{})};
  joined.facts.is_non_null &= !may_be_null;
  if (std::ranges::count(phi.operands, joined.id) != std::ssize(incoming)) joined.id = add(flow.block, std::move(phi));
  return joined;
}

std::vector<Value> Emitter::merge(std::vector<Arrival> arrivals) {
  if (arrivals.empty()) throw DeadEnd{};
  if (arrivals.size() == 1) {
    flow = std::move(arrivals[0].flow);
    return std::move(arrivals[0].values);
  }
  if (boxing != nullptr) align_vectors(arrivals);
  Flow merged = {fn.add_block(), {}, arrivals[0].flow.non_null, arrivals[0].flow.state};
  for (const Arrival& arrival : arrivals) {
    flow.block = arrival.flow.block;
    jump_to(merged.block);
    for (const auto& [variable, value] : arrival.flow.variables) merged.variables[variable];
    std::erase_if(merged.non_null, [&](ValueId id) { return std::ranges::count(arrival.flow.non_null, id) == 0; });
    if (arrival.flow.state != merged.state) merged.state = kNoValue;
  }
  flow = std::move(merged);

  std::vector<const Value*> incoming(arrivals.size());
  for (auto& [variable, value] : flow.variables) {
    for (size_t i = 0; i < arrivals.size(); ++i) incoming[i] = find_variable(arrivals[i].flow, variable);
    value = join(incoming);
  }
  if (has_references) std::erase_if(flow.variables, [](const auto& each) { return each.second.type == Type::Void; });
  std::vector<Value> values(arrivals[0].values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    for (size_t i = 0; i < arrivals.size(); ++i) incoming[i] = &arrivals[i].values[index];
    values[index] = join(incoming);
  }
  return values;
}

Value Emitter::choose(size_t arms, const std::function<ValueId(size_t)>& test, const std::function<Value(size_t)>& arm,
                      double skew) {
  std::vector<Arrival> arrivals;
  for (size_t i = 0; i < arms; ++i) {
    const ValueId condition = i + 1 < arms ? test(i) : constant(Type::Bool, 1);
    const std::optional<Bits> is_certain = fn.constant(condition);
    if (is_certain == 0) continue;
    Flow rest = is_certain ? Flow{} : branch(condition, skew);
    try {
      Value result = arm(i);
      arrivals.push_back({std::move(flow), {std::move(result)}});
    } catch (const DeadEnd&) {  // NOLINT(bugprone-empty-catch): the other arms may still arrive.
    }
    if (is_certain) break;
    flow = std::move(rest);
  }
  return std::move(merge(std::move(arrivals))[0]);
}

Value Emitter::for_each_case(const Value& reference, const std::function<Value(const Referent&)>& arm) {
  if (reference.cases.size() == 1) return arm(reference.cases[0]);
  return choose(
      reference.cases.size(),
      [&](size_t i) { return compare(Condition::Eq, reference.id, integer(code_of(reference.cases[i]))); },
      [&](size_t i) { return arm(reference.cases[i]); });
}

Arrival Emitter::open_loop(std::vector<Value> values, LoopShapes& seen) {
  if (boxing != nullptr) align_vectors_at_entry(values, seen);
  const BlockId header = fn.add_block();
  jump_to(header);
  flow.block = header;
  flow.state = kNoValue;
  const auto enter = [&](Value& shape, const Value& value) {
    if (has_references) shape = value;
    widen(shape, value);
    if (depth_of(shape) > kDeepestObject) stop(Obstacle::ObjectChain);
    Value phis = make_phis(shape, header);
    feed(phis, &value);
    return phis;
  };
  std::vector<Value> phis(values.size());
  seen.values.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) phis[i] = enter(seen.values[i], values[i]);
  for (auto& [variable, value] : flow.variables) value = enter(seen.variables[variable], value);
  return {flow, std::move(phis)};
}

void Emitter::close_loop(const Arrival& header, std::vector<Value> values, LoopShapes& seen) {
  if (boxing != nullptr) align_vectors_at_latch(header, values, seen);
  jump_to(header.flow.block);
  const auto repeat = [&](const Value& phis, Value& shape, const Value* value) {
    if (!has_references && value != nullptr && widen(shape, *value)) is_final_ = false;
    feed(phis, value);
  };
  for (size_t i = 0; i < values.size(); ++i) repeat(header.values[i], seen.values[i], &values[i]);
  for (const auto& [variable, phis] : header.flow.variables) {
    repeat(phis, seen.variables[variable], find_variable(flow, variable));
  }
}

}  // namespace craton::ir
