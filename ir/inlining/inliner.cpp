#include "ir/inlining/inliner.hpp"

#include <algorithm>
#include <string>

#include "support/assert.hpp"

namespace craton::ir {

void Inliner::begin_attempt() {
  emitter_->begin_attempt();
  objects_->begin_attempt();
  copies_.clear();
}

// Blocks are numbered in reverse postorder, so all that arrive at one, but for back edges, have done so by its turn.
void Inliner::run(BlockId first) {
  Activation& self = *top_;
  for (BlockId block = first;;) {
    try {
      if (block != first) begin_block(block, std::move(self.arrivals.extract(block).mapped()));
      for (const ValueId id : self.body.fn.blocks[block].insts) visit(id);
    } catch (const DeadEnd&) {
      note_dead_end(block);
    }
    if (self.arrivals.empty()) return;
    CRATON_ASSERT(self.arrivals.begin()->first > block, "only a loop that is open is entered from behind");
    block = self.arrivals.begin()->first;
  }
}

void Inliner::begin_block(BlockId block, std::vector<Arrival> arrivals) {
  const bool is_header = top_->body.is_header(block);
  // The ways into a loop meet outside it.
  const Function& fn = top_->body.fn;
  locate(is_header ? fn.blocks[std::ranges::min(fn.blocks[block].predecessors)].insts.back()
                   : fn.blocks[block].insts[0]);
  std::vector<Value> values = emitter_->merge(std::move(arrivals));
  if (is_header) return open_loop(block, values);
  for (size_t i = 0; i < values.size(); ++i) top_->values[fn.blocks[block].insts[i]] = std::move(values[i]);
}

void Inliner::open_loop(BlockId header, const std::vector<Value>& values) {
  const std::vector<ValueId>& insts = top_->body.fn.blocks[header].insts;
  locate(insts[0]);
  const OpenLoop& loop = top_->open_loops[header] = {
      emitter_->open_loop(values, emitter_->shapes[context_of(*top_, header)]), objects_->clock()};
  for (size_t i = 0; i < values.size(); ++i) top_->values[insts[i]] = loop.header.values[i];
  // What has been checked on the first way into a cycle may not have been on the second.
  if (top_->body.loops.irreducible()) emitter_->flow.non_null.clear();
}

void Inliner::locate(ValueId id) {
  top_->current = id;
  emitter_->position = {top_->inst().position.bci, top_->inlining};
}

LoopContext Inliner::context_of(const Activation& activation, BlockId header) {
  return loop_contexts_.try_emplace({activation.inlining, header}, loop_contexts_.size() + 1).first->second;
}

std::vector<LoopContext> Inliner::loops_around(BlockId block) {
  std::vector<LoopContext> contexts;
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const Loops& loops = each->body.loops;
    if (each != top_) block = each->inst().block;
    for (LoopId loop = loops.innermost(block); loop != kNoLoop; loop = loops[loop].parent) {
      contexts.push_back(context_of(*each, loops[loop].header));
    }
  }
  return contexts;
}

Origin Inliner::origin() {
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const LoopId loop = each->body.loops.innermost(each->inst().block);
    if (loop != kNoLoop) return {emitter_->position, context_of(*each, each->body.loops[loop].header)};
  }
  return {emitter_->position, 0};
}

const Value& Inliner::value_of(ValueId id) {
  Value& value = top_->values[id];
  if (value.type != Type::Void) return value;
  const Inst& inst = top_->body.fn[id];
  if (inst.op != Op::Const) return value = receive(id);
  if (inst.type == Type::Ref) return value = emitter_->zero(classfile::Type::Reference);
  return value = emitter_->primitive(emitter_->constant(inst.type, inst.immediate));
}

void Inliner::visit(ValueId id) {
  const Inst& inst = top_->body.fn[id];
  if (inst.op == Op::Const || inst.op == Op::Param || inst.op == Op::Phi) return;
  locate(id);
  if (inst.op == Op::State || inst.op == Op::StateAfter) return note_state(inst);
  if (inst.effect() == Effect::Ends) return end_block(inst);
  std::vector<Value> operands;
  operands.reserve(inst.operands.size());
  for (const ValueId operand : inst.operands) operands.push_back(value_of(operand));
  Value result = translate(inst, operands);
  top_->values[id] = std::move(result);

  const bool constructs = inst.op == Op::InvokeSpecial && top_->body.fn[inst.operands[0]].op == Op::New &&
                          file().pool.member(inst.pool_index()).name == "<init>";
  if (constructs) top_->values[inst.operands[0]] = objects_->constructed(operands[0]);
}

Value Inliner::translate(const Inst& inst, Values in) {
  Emitter& code = *emitter_;
  Objects& objects = *objects_;
  switch (inst.op) {
    case Op::CheckNull: code.non_null(in[0]); return {};
    case Op::Length: return objects.length_of(in[0]);
    case Op::Load: return objects.get_element(in[0], in[1].id, inst.element(), world_.is_jdk(top_->method.holder));
    case Op::Store:
    case Op::PutElement: objects.put_element(origin(), in[0], in[1].id, inst.element(), in[2]); return {};
    case Op::GetStatic: return objects.load({}, link_field(inst));
    case Op::PutStatic: objects.store(origin(), {}, link_field(inst), in[0]); return {};
    case Op::GetField: return objects.get_field(in[0], link_field(inst));
    case Op::PutField: objects.put_field(origin(), in[0], link_field(inst), in[1]); return {};
    case Op::New: return objects.new_object(origin(), link_class(inst));
    case Op::NewArray: {
      const std::string descriptor = {'[', static_cast<char>(inst.element())};
      return objects.new_array(origin(), world_.find_class(ClassId::None, descriptor), descriptor, in);
    }
    case Op::NewRefArray: {
      const bool holds_arrays = file().pool.class_name(inst.pool_index())[0] == '[';
      return objects.new_array(origin(), world_.array_of(link_class(inst)), holds_arrays ? "[[" : "[L", in);
    }
    case Op::NewMultiArray:
      return objects.new_array(origin(), link_class(inst), file().pool.class_name(inst.pool_index()), in);
    case Op::InstanceOf: return objects.is_instance(in[0], link_class(inst));
    case Op::CheckCast: return objects.check_cast(in[0], link_class(inst));
    case Op::Lock:
    case Op::Unlock: objects.use_monitor(inst.op, in[0]); return {};
    default: break;
  }
  CRATON_ASSERT(is_arithmetic(inst.op) || inst.effect() == Effect::Throws, "the client links all other ops");
  if (inst.op == Op::Compare && in[0].type == Type::Ref) {
    const ValueId same = objects.are_same(in[0], in[1]);
    if (inst.condition() == Condition::Eq) return code.primitive(same);
    return code.primitive(code.compare(Condition::Eq, code.to_flag(same), code.integer(0)));
  }
  std::vector<ValueId> ids(in.size());
  std::ranges::transform(in, ids.begin(), &Value::id);
  const ValueId result = code.emit(inst.op, inst.type, std::move(ids), inst.immediate);
  return inst.type != Type::Void ? code.primitive(result) : Value{};
}

void Inliner::end_block(const Inst& inst) {
  const Method& method = top_->method;
  const std::vector<BlockId>& ways = top_->body.fn.blocks[inst.block].successors;
  switch (inst.op) {
    case Op::Branch: return fork(inst);
    case Op::Throw: return take_throw(inst);
    case Op::Switch: {
      const ValueId key = value_of(inst.operands[0]).id;
      const std::optional<Bits> known = emitter_->fn.constant(key);
      if (!known) return take_switch(inst, key);
      const auto matches = [&](ValueId each) { return top_->body.fn.constant(each) == known; };
      const size_t way = std::find_if(inst.operands.begin() + 1, inst.operands.end(), matches) - inst.operands.begin();
      return go_to(inst.block, ways[way < ways.size() ? way : 0]);
    }
    case Op::Return: {
      const classfile::Type type = classfile::call_shape(method.info->descriptor).result;
      Value result = inst.operands.empty() ? Value{} : emitter_->narrowed(value_of(inst.operands[0]), type);
      if (top_->locked.type != Type::Void) objects_->use_monitor(Op::Unlock, top_->locked);
      top_->returns.push_back({std::move(emitter_->flow), {std::move(result)}});
      return;
    }
    // Control comes to a handler only by take_throw, or from a call that is not inlined.
    default:
      if (inst.block == kEntry && method.is(classfile::kSynchronized) && top_->locked.type == Type::Void) {
        const Value monitor = method.is(classfile::kStatic) ? monitor_of_class(method.holder) : top_->arguments[0];
        objects_->use_monitor(Op::Lock, monitor);
        top_->locked = monitor;
      }
      return go_to(inst.block, ways[0]);
  }
}

void Inliner::fork(const Inst& branch) {
  const std::vector<BlockId>& ways = top_->body.fn.blocks[branch.block].successors;
  const ValueId condition = value_of(branch.operands[0]).id;
  if (const std::optional<Bits> known = emitter_->fn.constant(condition)) {
    return go_to(branch.block, ways[*known != 0 ? 0 : 1]);
  }
  const std::optional<double> skew = weigh_branch(branch, condition);
  if (!skew) return;

  Flow if_false = emitter_->branch(condition, *skew);
  // Not for a real reference: a load may be hoisted past a branch, but never past its check.
  const Inst& question = top_->body.fn[branch.operands[0]];
  if (question.op == Op::Compare && value_of(question.operands[1]) == Value::null()) {
    (question.condition() == Condition::Eq ? if_false : emitter_->flow)
        .non_null.push_back(value_of(question.operands[0]).id);
  }
  go_to(branch.block, ways[0]);
  emitter_->flow = std::move(if_false);
  go_to(branch.block, ways[1]);
}

std::optional<std::vector<Value>> Inliner::take_edge(BlockId from, BlockId to) {
  const Function& fn = top_->body.fn;
  std::vector<Value> values;
  for (const ValueId phi : fn.phis(to)) values.push_back(value_of(fn.incoming(phi, from)));
  return values;
}

void Inliner::go_to(BlockId from, BlockId to) {
  std::optional<std::vector<Value>> values = take_edge(from, to);
  if (!values) return;
  if (top_->open_loops.contains(to)) return repeat(to, *std::move(values));
  top_->arrivals[to].push_back({std::move(emitter_->flow), *std::move(values)});
}

void Inliner::repeat(BlockId header, std::vector<Value> values) {
  const OpenLoop& loop = top_->open_loops.at(header);
  const std::vector<LoopContext> loops = loops_around(header);
  for (Value& value : values) objects_->carry_round(value, loop.began, loops);
  for (auto& [id, value] : emitter_->flow.variables) {
    if (loop.header.flow.variables.contains(id)) objects_->carry_round(value, loop.began, loops);
  }
  emitter_->close_loop(loop.header, std::move(values), emitter_->shapes[context_of(*top_, header)]);
}

Value Inliner::inline_call(const Method& method, const Body& body, Values arguments) {
  const Position call = emitter_->position;
  const auto [number, is_new] =
      inlining_numbers_.try_emplace({call, method.info, copies_[{call, method.info}]++}, inlinings_.size() + 1);
  if (is_new) inlinings_.push_back({call, method});

  Activation callee = {top_, method, body, number->second, arguments};
  std::vector<const Value*> by_slot;
  for (const Value& argument : arguments) by_slot.resize(by_slot.size() + (is_wide(argument.type) ? 2 : 1), &argument);
  for (const ValueId id : body.fn.blocks[kEntry].insts) {
    if (body.fn[id].op == Op::Param) callee.values[id] = *by_slot[body.fn[id].immediate];
  }
  top_ = &callee;
  run(kEntry);
  top_ = callee.caller;
  locate(top_->current);
  return std::move(emitter_->merge(std::move(callee.returns))[0]);
}

Value Inliner::call_virtual(const Method& resolved, Values arguments) {
  return for_each_receiver(arguments[0], resolved, [&](const Value& receiver) {
    std::vector<Value> exact(arguments.begin(), arguments.end());
    exact[0] = receiver;
    // A lambda's class is its interface.
    const bool is_lambda = !receiver.cases.empty() && receiver.cases[0].kind == Referent::Kind::Lambda;
    const ClassId klass = is_lambda ? ClassId::None : receiver.exact_class();
    const std::optional<Method> target = klass != ClassId::None ? world_.select(klass, resolved) : std::nullopt;
    return target ? call(*target, exact) : call_unselected(resolved, exact);
  });
}

std::optional<Value> Inliner::call_intrinsic(const Intrinsic& intrinsic, Values arguments) {
  using Kind = Intrinsic::Kind;
  Emitter& code = *emitter_;
  std::vector<ValueId> ids(arguments.size());
  std::ranges::transform(arguments, ids.begin(), &Value::id);
  switch (intrinsic.kind) {
    case Kind::ObjectConstructor: return Value{};
    case Kind::CheckIndex:
      code.emit(Op::CheckBounds, Type::Void, {ids[0], code.emit(Op::Max, Type::Int, {ids[1], code.integer(0)})});
      return arguments[0];
    case Kind::Operation: return code.primitive(code.emit(intrinsic.op, arguments[0].type, std::move(ids)));
    case Kind::KernelFormula:
    case Kind::Transcendental:
      if (code.has_references) return std::nullopt;
      [[fallthrough]];
    case Kind::Formula: return code.primitive(emit_formula(code.fn, code.flow.block, intrinsic, ids, code.position));
    default: return std::nullopt;
  }
}

}  // namespace craton::ir
