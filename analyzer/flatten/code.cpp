#include "analyzer/flatten/code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace craton::analyzer::flat {
namespace {

using ir::BlockId;
using ir::Condition;
using ir::kEntry;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

constexpr size_t kMostInstructions = 16'000;
// A loop with more places that need the CPU is unlikely to keep clear of them all.
constexpr size_t kMostObstacles = 16;
constexpr int kDeepestObject = 5;

const Value* find_variable(const Flow& flow, VariableId variable) {
  const auto found = flow.variables.find(variable);
  return found == flow.variables.end() ? nullptr : &found->second;
}

// The blocks from which control can get to one in `work`, without passing through one that is `closed`.
std::vector<bool> find_blocks_leading_to(const ir::Function& fn, std::vector<BlockId> work,
                                         const std::vector<bool>& closed) {
  std::vector<bool> leads(fn.blocks.size());
  while (!work.empty()) {
    const BlockId block = work.back();
    work.pop_back();
    if (leads[block] || closed[block]) continue;
    leads[block] = true;
    work.insert(work.end(), fn.blocks[block].predecessors.begin(), fn.blocks[block].predecessors.end());
  }
  return leads;
}

// A header's first predecessor enters the loop, and the others close it.
bool can_repeat(const ir::Function& fn, BlockId header, const std::vector<bool>& closed) {
  const std::vector<BlockId>& ways = fn.blocks[header].predecessors;
  return find_blocks_leading_to(fn, {ways.begin() + 1, ways.end()}, closed)[header];
}

}  // namespace

void Code::begin_attempt() {
  for (ir::Inst& inst : fn.insts) {
    if (inst.block != kEntry || inst.effect() == ir::Effect::Ends) inst.block = ir::kNoBlock;
  }
  fn.blocks.resize(1);
  fn.blocks[kEntry].successors.clear();
  fn.sweep();
  first_of_attempt_ = fn.insts.size();
  flow = {};
  depth = 1;
  obstacles.clear();
  obstructed_loops.clear();
  if (!keeps_shapes_) shapes.clear();
  is_final_ = keeps_shapes_ = true;
}

bool Code::finish(BlockId header) {
  // A loop whose every trip needs the CPU is as much of a dead end as its body.
  std::vector<bool> closed(fn.blocks.size());
  for (const BlockId loop : obstructed_loops) closed[loop] = !can_repeat(fn, loop, closed);
  if (!can_repeat(fn, header, closed)) return false;

  std::vector<BlockId> ends = {header};
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    if (!fn.blocks[block].insts.empty() && fn.terminator(block).op == Op::Return) ends.push_back(block);
  }
  const std::vector<bool> useful = find_blocks_leading_to(fn, std::move(ends), closed);
  for (BlockId block = 0; block < useful.size(); ++block) {
    const std::vector<BlockId> ways = fn.blocks[block].successors;
    if (!useful[block] || ways.size() != 2 || useful[ways[0]] == useful[ways[1]]) continue;
    flow.block = block;
    bci = fn.terminator(block).bci;
    require(fn.terminator(block).operands[0], useful[ways[0]]);
    fn.keep_only_edge(block, ways[useful[ways[0]] ? 0 : 1]);
  }
  return true;
}

// What stands in the way inside the JDK is told of the call, which is all that the user can change.
Rejected Code::reject(Reason reason, std::string cause, std::string fix) const {
  if (library_call.empty() || !cause.starts_with("it "))
    return source->reject(reason, source_bci, std::move(cause), std::move(fix));
  return source->reject(reason, source_bci, library_call + cause.substr(2), kMoveTheCall);
}

void Code::abandon(Reason reason, std::string cause, std::string fix) {
  obstacles.push_back(reject(reason, std::move(cause), std::move(fix)));
  const auto is_no_throw = [](const Rejected& each) { return each.reason != Reason::Throw; };
  if (std::cmp_greater(std::ranges::count_if(obstacles, is_no_throw), kMostObstacles)) {
    throw Hopeless{*std::ranges::find_if(obstacles, is_no_throw)};
  }
  throw DeadEnd{};
}

void Code::give_up(Reason reason, std::string cause, std::string fix) const {
  throw Hopeless{reject(reason, std::move(cause), std::move(fix))};
}

ValueId Code::add(BlockId block, ir::Inst inst, uint32_t level) {
  if (fn.insts.size() - first_of_attempt_ > kMostInstructions) {
    give_up(Reason::TooLarge, fmt::format("with its calls inlined, the loop has over {} operations", kMostInstructions),
            "split it into several loops");
  }
  inst.bci = bci;
  levels_.resize(fn.insts.size(), depth);
  levels_.push_back(level);
  return fn.add(block, std::move(inst));
}

ValueId Code::constant(Type type, ir::Bits bits) { return emit(Op::Const, type, {}, bits); }

ValueId Code::emit(Op op, Type type, std::vector<ValueId> operands, int64_t immediate) {
  if (info(op).effect != ir::Effect::Pure) return add(flow.block, {op, type, std::move(operands), immediate}, depth);
  std::vector<ir::Bits> constants;
  uint32_t level = 0;
  for (const ValueId operand : operands) {
    if (const std::optional<ir::Bits> bits = fn.constant(operand)) constants.push_back(*bits);
    if (!is_host(operand)) level = std::max(level, level_of(operand));
  }
  if (!operands.empty() && constants.size() == operands.size()) {
    return constant(type, ir::evaluate({op, type, fn[operands[0]].type, immediate}, constants));
  }
  if (level > 0) return add(flow.block, {op, type, std::move(operands), immediate}, level);
  const auto [at, is_new] = host_values_.try_emplace({op, type, operands, immediate});
  if (is_new) at->second = add(kEntry, {op, type, std::move(operands), immediate}, 0);
  return at->second;
}

ValueId Code::compare(Condition condition, ValueId left, ValueId right) {
  return emit(Op::Compare, Type::Bool, {left, right}, static_cast<int64_t>(condition));
}

ValueId Code::to_flag(ValueId condition, bool when) {
  return emit(Op::Select, Type::Int, {condition, integer(when ? 1 : 0), integer(when ? 0 : 1)});
}

void Code::require(ValueId condition, bool holds) { emit(Op::CheckZero, Type::Void, {to_flag(condition, holds)}); }

Value Code::zero(classfile::Type type) {
  return type == classfile::Type::Reference ? Value::null() : primitive(constant(ir::type_of(type), 0));
}

bool Code::is_flag(ValueId value) const {
  const auto is_bit = [&](ValueId each) { return (fn.constant(each).value_or(2) & ~1) == 0; };
  const ir::Inst& inst = fn[value];
  // A header's phi lacks the operands that are still to come.
  if (inst.op == Op::Phi && inst.operands.size() > 1) return std::ranges::all_of(inst.operands, is_bit);
  if (inst.op == Op::Select) return is_bit(inst.operands[1]) && is_bit(inst.operands[2]);
  return is_bit(value) || std::ranges::count(flags_, value) != 0;
}

Value Code::narrowed(const Value& value, classfile::Type type) {
  if (ir::is_narrow(type)) return primitive(emit(Op::Narrow, Type::Int, {value.id}, static_cast<int64_t>(type)));
  if (type != classfile::Type::Boolean || is_flag(value.id)) return value;
  // `found |= test` must remain a reduction, so the mask goes to the operands.
  const ir::Inst inst = fn[value.id];
  if (inst.op != Op::And && inst.op != Op::Or && inst.op != Op::Xor) {
    return primitive(emit(Op::And, Type::Int, {value.id, integer(1)}));
  }
  const auto masked = [&](ValueId id) { return is_flag(id) ? id : emit(Op::And, Type::Int, {id, integer(1)}); };
  return primitive(emit(inst.op, Type::Int, {masked(inst.operands[0]), masked(inst.operands[1])}));
}

int32_t Code::code_of(const Referent& referent) {
  const auto found = std::ranges::find(codes_, referent.key());
  if (found != codes_.end()) return static_cast<int32_t>(found - codes_.begin());
  codes_.push_back(referent.key());
  return static_cast<int32_t>(codes_.size() - 1);
}

ValueId Code::tag_of(const Value& reference) {
  return reference.cases.size() == 1 ? integer(code_of(reference.cases[0])) : reference.id;
}

ValueId Code::is_null(const Value& reference) {
  if (reference.find({}) == nullptr || std::ranges::count(flow.non_null, reference.id) != 0) {
    return constant(Type::Bool, 0);
  }
  return compare(Condition::Eq, tag_of(reference), integer(code_of({})));
}

Value Code::non_null(Value reference) {
  if (reference.find({}) == nullptr) return reference;
  if (reference.cases.size() == 1) abandon(Reason::Throw, "it uses a reference that is null", "give it a value first");
  if (std::ranges::count(flow.non_null, reference.id) == 0) {
    require(is_null(reference), false);
    flow.non_null.push_back(reference.id);
  }
  std::erase(reference.cases, Referent{});
  return reference;
}

void Code::jump_to(BlockId block) {
  emit(Op::Jump, Type::Void, {});
  fn.add_edge(flow.block, block);
}

Flow Code::branch(ValueId condition) {
  emit(Op::Branch, Type::Void, {condition});
  const BlockId from = flow.block;
  Flow other = flow;
  for (Flow* way : {&flow, &other}) {
    way->block = fn.add_block();
    fn.add_edge(from, way->block);
  }
  return other;
}

Value Code::make_phis(const Value& shape, BlockId block) {
  const auto phi = [&](Type type) { return add(block, {Op::Phi, type}, depth); };
  Value phis = shape;
  phis.id = kNoValue;
  if (shape.type != Type::Ref && shape.type != Type::Void) phis.id = phi(shape.type);
  if (shape.cases.size() > 1) phis.id = phi(Type::Int);
  for (Referent& referent : phis.cases) {
    if (referent.number != kNoValue) referent.number = phi(Type::Int);
    for (Value& part : referent.parts) part = make_phis(part, block);
  }
  return phis;
}

// Whatever the value is not, or if there is none, is zero.
void Code::feed(const Value& phis, const Value* value) {
  if (value != nullptr && value->type != phis.type) value = nullptr;
  const auto give = [&](ValueId phi, ValueId operand) {
    if (operand == kNoValue) operand = constant(fn[phi].type, 0);
    fn[phi].operands.push_back(operand);
  };
  if (phis.id != kNoValue) {
    give(phis.id, value == nullptr ? kNoValue : phis.type == Type::Ref ? tag_of(*value) : value->id);
  }
  for (const Referent& referent : phis.cases) {
    const Referent* same = value != nullptr ? value->find(referent) : nullptr;
    if (referent.number != kNoValue) give(referent.number, same != nullptr ? same->number : kNoValue);
    for (size_t i = 0; i < referent.parts.size(); ++i) {
      feed(referent.parts[i], same != nullptr ? &same->parts[i] : nullptr);
    }
  }
}

Value Code::join(std::span<const Value* const> incoming) {
  if (std::ranges::all_of(incoming, [&](const Value* each) { return each != nullptr && *each == *incoming[0]; })) {
    return *incoming[0];
  }
  Value shape;
  for (const Value* value : incoming) {
    if (value != nullptr) widen(shape, *value);
  }
  Value phis = make_phis(shape, flow.block);
  for (const Value* value : incoming) feed(phis, value);
  return phis;
}

std::vector<Value> Code::merge(std::vector<Arrival> arrivals) {
  if (arrivals.empty()) throw DeadEnd{};
  if (arrivals.size() == 1) {
    flow = std::move(arrivals[0].flow);
    return std::move(arrivals[0].values);
  }
  Flow merged = {fn.add_block(), {}, arrivals[0].flow.non_null};
  for (const Arrival& arrival : arrivals) {
    flow.block = arrival.flow.block;
    jump_to(merged.block);
    for (const auto& [variable, value] : arrival.flow.variables) merged.variables[variable];
    std::erase_if(merged.non_null, [&](ValueId id) { return std::ranges::count(arrival.flow.non_null, id) == 0; });
  }
  flow = std::move(merged);

  std::vector<const Value*> incoming(arrivals.size());
  for (auto& [variable, value] : flow.variables) {
    for (size_t i = 0; i < arrivals.size(); ++i) incoming[i] = find_variable(arrivals[i].flow, variable);
    value = join(incoming);
  }
  std::vector<Value> values(arrivals[0].values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    for (size_t i = 0; i < arrivals.size(); ++i) incoming[i] = &arrivals[i].values[index];
    values[index] = join(incoming);
  }
  return values;
}

Value Code::choose(size_t arms, const std::function<ValueId(size_t)>& test, const std::function<Value(size_t)>& arm) {
  std::vector<Arrival> arrivals;
  for (size_t i = 0; i < arms; ++i) {
    const ValueId condition = i + 1 < arms ? test(i) : constant(Type::Bool, 1);
    const std::optional<ir::Bits> is_certain = fn.constant(condition);
    if (is_certain == 0) continue;
    Flow rest = is_certain ? Flow{} : branch(condition);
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

Value Code::for_each_case(const Value& reference, const std::function<Value(const Referent&)>& arm) {
  if (reference.cases.size() == 1) return arm(reference.cases[0]);
  return choose(
      reference.cases.size(),
      [&](size_t i) { return compare(Condition::Eq, reference.id, integer(code_of(reference.cases[i]))); },
      [&](size_t i) { return arm(reference.cases[i]); });
}

Arrival Code::open_loop(const std::vector<Value>& values, LoopShapes& seen) {
  const BlockId header = fn.add_block();
  jump_to(header);
  flow.block = header;
  const auto enter = [&](Value& shape, const Value& value) {
    widen(shape, value);
    if (depth_of(shape) > kDeepestObject) {
      give_up(Reason::Allocation, "a loop builds a chain of objects", "keep their values in an array");
    }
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

void Code::close_loop(const Arrival& header, const std::vector<Value>& values, LoopShapes& seen) {
  jump_to(header.flow.block);
  const auto repeat = [&](const Value& phis, Value& shape, const Value* value) {
    if (value != nullptr && widen(shape, *value)) is_final_ = false;
    feed(phis, value);
  };
  for (size_t i = 0; i < values.size(); ++i) repeat(header.values[i], seen.values[i], &values[i]);
  for (const auto& [variable, phis] : header.flow.variables) {
    repeat(phis, seen.variables[variable], find_variable(flow, variable));
  }
}

}  // namespace craton::analyzer::flat
