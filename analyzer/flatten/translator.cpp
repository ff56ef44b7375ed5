#include "analyzer/flatten/translator.hpp"

#include <algorithm>

#include "analyzer/prove/loop_nest.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::BlockId;
using ir::Condition;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

constexpr int kMostAttempts = 16;
constexpr size_t kMostSwitchCases = 256;

}  // namespace

Translator::Translator(World& world, Surveyor* surveyor, const Method& method, const ir::Body& body, ir::LoopId loop)
    : world_(world),
      root_method_(method),
      root_body_(body),
      root_loop_(loop),
      members_(code_, world, surveyor),
      objects_(code_, world, members_) {}

ir::Function Translator::translate() {
  for (int attempts = 0; attempts == 0 || !code_.is_final(); ++attempts) {
    if (attempts == kMostAttempts) {
      code_.give_up(Reason::TooLarge, "its objects take too many shapes", "split it into several loops");
    }
    attempt();
  }
  if (code_.finish(code_.fn.blocks[ir::kEntry].successors[0])) return code_.fn;

  // Throws are mostly on side branches, so the last obstacle of another kind is the likeliest to be in the way.
  const std::vector<Rejected>& obstacles = code_.obstacles;
  if (obstacles.empty()) code_.give_up(Reason::Dependence, "the loop never repeats", "remove it");
  const auto other = std::find_if(obstacles.rbegin(), obstacles.rend(),
                                  [](const Rejected& each) { return each.reason != Reason::Throw; });
  throw Hopeless{other != obstacles.rend() ? *other : obstacles.back()};
}

void Translator::attempt() {
  code_.begin_attempt();
  members_.begin_attempt();
  objects_.begin_attempt();
  unknown_calls_.clear();
  copies_.clear();
  Activation root = {nullptr, root_method_, root_body_, 0, 0, 0};
  root.values.resize(root_body_.fn.insts.size());
  top_ = &root;
  enter_root();
  run(root_body_.loops[root_loop_].header);
  top_ = nullptr;
  members_.end_attempt();
}

// The header's phis and the carried inputs start from the frame, so the loop can be entered at any iteration.
void Translator::enter_root() {
  const ir::Function& fn = root_body_.fn;
  const BlockId header = root_body_.loops[root_loop_].header;
  const ValueId state = find_state(fn, header);
  code_.source.emplace(source());
  locate(state);
  if (root_body_.loops.irreducible())
    code_.give_up(Reason::Unsupported, "a loop has two ways in", "compile it with javac");
  for (uint32_t slot = 0; slot < fn[state].operands.size(); ++slot) slots_.try_emplace(fn[state].operands[slot], slot);

  const std::vector<ValueId> phis = fn.phis(header);
  std::vector<std::pair<InputId, size_t>> carried_slots;
  std::vector<Value> starts;
  for (const ValueId phi : phis) {
    const std::string name = source().variable(slots_.at(phi), code_.bci);
    if (fn[phi].type == Type::Ref) {
      code_.give_up(Reason::Dependence, name + " carries a reference from one iteration to the next",
                    "count through an array or an ArrayList, and keep an index");
    }
    // A value may stand in several slots, and each of them must be brought up to date.
    for (uint32_t slot = 0; slot < fn[state].operands.size(); ++slot) {
      if (fn[state].operands[slot] != phi) continue;
      const InputId input = members_.use({.slot = slot, .element = element_for(fn[phi].type)}, name);
      members_.layout.inputs[input].is_written = true;
      carried_slots.emplace_back(input, starts.size());
      members_.parameter(input);
    }
    starts.push_back(code_.primitive(members_.parameter(carried_slots.back().first)));
  }
  for (const InputId input : members_.carried()) {
    code_.flow.variables[kFirstCarried + input] = code_.primitive(members_.parameter(input));
  }

  const Arrival& loop =
      (top_->open_loops[header] = {code_.open_loop(starts, code_.shapes[loop_at(header)]), objects_.clock()}).header;
  for (size_t i = 0; i < phis.size(); ++i) top_->values[phis[i]] = loop.values[i];
  std::vector<ValueId> frame(members_.layout.inputs.size(), kNoValue);
  for (const auto& [input, phi] : carried_slots) frame[input] = loop.values[phi].id;
  for (const auto& [variable, value] : loop.flow.variables) frame[variable - kFirstCarried] = value.id;
  code_.emit(Op::State, Type::Void, std::move(frame));
}

// Blocks are numbered in reverse postorder, so all that arrive at one, but for back edges, have done so by its turn.
void Translator::run(BlockId first) {
  Activation& self = *top_;
  for (BlockId block = first;;) {
    try {
      if (block != first) begin_block(block, std::move(self.arrivals.extract(block).mapped()));
      for (const ValueId id : self.body.fn.blocks[block].insts) translate(id);
    } catch (const DeadEnd&) {
      note_obstructed_loops(block);
    }
    if (self.arrivals.empty()) return;
    block = self.arrivals.begin()->first;
  }
}

// A null or an unknown class is no obstacle to a loop over an empty list, which is where they come from.
void Translator::note_obstructed_loops(BlockId block) {
  if (code_.obstacles.empty()) return;
  if (const Reason reason = code_.obstacles.back().reason; reason == Reason::Throw || reason == Reason::TypeCheck)
    return;
  const ir::Loops& loops = top_->body.loops;
  const ir::LoopId end = is_root() ? root_loop_ : ir::kNoLoop;
  for (ir::LoopId loop = loops.innermost(block); loop != end; loop = loops[loop].parent) {
    const auto open = top_->open_loops.find(loops[loop].header);
    if (open != top_->open_loops.end() && is_taken_as_entered(loops[loop])) {
      code_.obstructed_loops.insert(open->second.header.flow.block);
    }
  }
}

// A loop that counts or walks a collection is. Any other may be there for a rare case.
bool Translator::is_taken_as_entered(const ir::Loop& loop) const {
  const ir::Function& fn = top_->body.fn;
  return std::ranges::any_of(fn.blocks[loop.header].insts, [&](ValueId id) {
    if (fn[id].op == Op::Bytecode) {
      const classfile::Instruction in = classfile::decode(top_->method.info->code->bytecode, fn[id].bci);
      return in.opcode == classfile::Opcode::Invokeinterface && file().pool.member(in.index).name == "hasNext";
    }
    return fn[id].op == Op::Phi && ir::is_integer(fn[id].type) &&
           std::ranges::any_of(fn[id].operands, [&](ValueId next) {
             return (fn[next].op == Op::Add || fn[next].op == Op::Sub) && fn[next].operands[0] == id;
           });
  });
}

bool Translator::is_users(const Method& method) const {
  const classfile::ClassFile& owner = *world_.file_of(method.holder);
  return !world_.is_jdk(method.holder) && ((owner.access & classfile::kSynthetic) == 0 || !owner.source_file.empty());
}

void Translator::begin_block(BlockId block, std::vector<Arrival> arrivals) {
  const ir::Loops& loops = top_->body.loops;
  const ir::LoopId loop = loops.innermost(block);
  const bool is_header = loop != ir::kNoLoop && loops[loop].header == block;
  locate(top_->body.fn.blocks[block].insts[0]);
  code_.depth -= is_header ? 1 : 0;
  std::vector<Value> values = code_.merge(std::move(arrivals));
  if (is_header) {
    ++code_.depth;
    values = (top_->open_loops[block] = {code_.open_loop(values, code_.shapes[loop_at(block)]), objects_.clock()})
                 .header.values;
  }
  const std::vector<ValueId> phis = top_->body.fn.phis(block);
  for (size_t i = 0; i < phis.size(); ++i) top_->values[phis[i]] = std::move(values[i]);
}

void Translator::locate(ValueId id) {
  const ir::Inst& inst = top_->body.fn[id];
  const ir::Loops& loops = top_->body.loops;
  const ir::LoopId loop = loops.innermost(inst.block);
  top_->current = id;
  code_.depth = top_->outer_depth + (loop == ir::kNoLoop ? 0 : loops[loop].depth);
  if (is_root()) {
    code_.bci = inst.bci;
    code_.depth -= loops[root_loop_].depth - 1;
  }
  code_.library_call = top_->library_call;
  if (is_root() || is_users(top_->method)) {
    code_.source.emplace(source());
    code_.source_bci = inst.bci;
    if (const std::optional<SourceLine> line = is_root() ? std::nullopt : source().line(inst.bci)) {
      std::vector<SourceLine>& lines = code_.inlined_lines;
      const size_t position = std::ranges::find(lines, *line) - lines.begin();
      if (position == lines.size()) lines.push_back(*line);
      code_.bci = code_.bci % kInlinedLineUnit + (position + 1) * kInlinedLineUnit;
    }
  }
}

ContextId Translator::context_for(ContextId parent, uint32_t bci, const void* what) {
  return contexts_.try_emplace({parent, bci, what}, contexts_.size() + 1).first->second;
}

ContextId Translator::loop_at(BlockId block) {
  const ir::LoopId loop = top_->body.loops.innermost(block);
  return loop == ir::kNoLoop ? top_->outer_loop : context_for(top_->context, 0, &top_->body.loops[loop]);
}

std::vector<ContextId> Translator::loops_around(BlockId block) {
  std::vector<ContextId> contexts;
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const ir::Loops& loops = each->body.loops;
    if (each != top_) block = each->body.fn[each->current].block;
    for (ir::LoopId loop = loops.innermost(block); loop != ir::kNoLoop; loop = loops[loop].parent) {
      contexts.push_back(context_for(each->context, 0, &loops[loop]));
    }
  }
  return contexts;
}

Origin Translator::origin() {
  const ir::Inst& inst = top_->body.fn[top_->current];
  return {top_->context, inst.bci, loop_at(inst.block)};
}

// What the root takes from its frame is looked at only when it is used, so that nothing else need be guarded.
const Value& Translator::value_of(ValueId id) {
  Value& value = top_->values[id];
  if (value.type != Type::Void) return value;
  const ir::Inst& inst = top_->body.fn[id];
  if (inst.op == Op::Const) {
    return value = inst.type == Type::Ref ? Value::null() : code_.primitive(code_.constant(inst.type, inst.immediate));
  }
  if (!is_root() || !slots_.contains(id)) throw DeadEnd{};
  // A for-each keeps its array's length in a slot, where the proof could not tell what it is.
  if (inst.op == Op::Length && slots_.contains(inst.operands[0]))
    return value = objects_.length_of(value_of(inst.operands[0]));
  const uint32_t slot = slots_.at(id);
  const std::string name = source().variable(slot, root_body_.fn[top_->current].bci);
  if (inst.type == Type::Ref) return value = members_.slot(slot, name);
  return value =
             code_.primitive(members_.parameter(members_.use({.slot = slot, .element = element_for(inst.type)}, name)));
}

std::vector<Value> Translator::operands_of(const ir::Inst& inst) {
  std::vector<Value> operands;
  operands.reserve(inst.operands.size());
  for (const ValueId operand : inst.operands) operands.push_back(value_of(operand));
  return operands;
}

void Translator::translate(ValueId id) {
  const ir::Inst& inst = top_->body.fn[id];
  if (inst.op == Op::Const || inst.op == Op::Param || inst.op == Op::Phi || inst.op == Op::State ||
      inst.op == Op::Caught) {
    return;
  }
  locate(id);
  if (inst.effect() == ir::Effect::Ends) return end_block(inst.block, inst);
  const std::vector<Value> operands = operands_of(inst);
  Value result;
  if (inst.op == Op::CheckNull) {
    code_.non_null(operands[0]);
  } else if (inst.op == Op::Length) {
    result = objects_.length_of(operands[0]);
  } else if (inst.op == Op::Load) {
    result = objects_.get_element(operands[0], operands[1].id, inst.element(), world_.is_jdk(top_->method.holder));
  } else if (inst.op == Op::Store) {
    objects_.put_element(origin(), operands[0], operands[1].id, inst.element(), operands[2]);
  } else if (inst.op == Op::NewArray) {
    const std::string descriptor = {'[', static_cast<char>(inst.element())};
    result = make_array(descriptor, world_.find_class(ClassId::None, descriptor), operands);
  } else if (inst.op == Op::Bytecode) {
    result = translate_bytecode(inst, operands);
  } else if (inst.op == Op::Compare && operands[0].type == Type::Ref) {
    const ValueId same = objects_.are_same(operands[0], operands[1]);
    result = code_.primitive(
        inst.condition() == Condition::Eq ? same : code_.compare(Condition::Eq, code_.to_flag(same), code_.integer(0)));
  } else {
    std::vector<ValueId> ids(operands.size());
    std::ranges::transform(operands, ids.begin(), &Value::id);
    result = code_.primitive(code_.emit(inst.op, inst.type, std::move(ids), inst.immediate));
  }
  top_->values[id] = std::move(result);
}

void Translator::end_block(BlockId block, const ir::Inst& inst) {
  switch (inst.op) {
    case Op::Branch: return fork(block, value_of(inst.operands[0]).id);
    case Op::Switch: return dispatch(block, inst);
    case Op::Throw: return note_throw(block);
    case Op::Return: {
      const classfile::Type type = classfile::call_shape(top_->method.info->descriptor).result;
      Value result = inst.operands.empty() ? Value{} : code_.narrowed(value_of(inst.operands[0]), type);
      top_->returns.push_back({std::move(code_.flow), {std::move(result)}});
      return;
    }
    // Only the CPU throws, so no handler is reached.
    default: return go_to(block, top_->body.fn.blocks[block].successors[0]);
  }
}

void Translator::fork(BlockId block, ValueId condition) {
  const ir::Function& fn = top_->body.fn;
  const std::vector<BlockId>& ways = fn.blocks[block].successors;
  if (const std::optional<ir::Bits> known = code_.fn.constant(condition))
    return go_to(block, ways[*known != 0 ? 0 : 1]);

  // The JDK's collections test their indices by hand. As a bounds check, the host can make the test for them all.
  const ir::Inst test = code_.fn[condition];
  const bool is_ordering = test.op == Op::Compare && code_.fn[test.operands[0]].type == Type::Int &&
                           (test.condition() == Condition::Lt || test.condition() == Condition::Ge);
  if (is_ordering && !is_root() && world_.is_jdk(top_->method.holder)) {
    const size_t below = test.condition() == Condition::Lt ? 0 : 1;
    if (top_->body.is_doomed[ways[1 - below]] && !code_.fn.constant(test.operands[1]) &&
        file().name.starts_with("java/util/")) {
      const ValueId limit = code_.emit(Op::Max, Type::Int, {test.operands[1], code_.integer(0)});
      code_.emit(Op::CheckBounds, Type::Void, {test.operands[0], limit});
      return go_to(block, ways[below]);
    }
  }

  Flow flows[2];
  flows[1] = code_.branch(condition);
  flows[0] = std::move(code_.flow);
  const ir::Inst& question = fn[fn.terminator(block).operands[0]];
  if (question.op == Op::Compare && value_of(question.operands[1]) == Value::null()) {
    flows[question.condition() == Condition::Eq ? 1 : 0].non_null.push_back(value_of(question.operands[0]).id);
  }
  for (const size_t way : {0, 1}) {
    code_.flow = std::move(flows[way]);
    go_to(block, ways[way]);
  }
}

void Translator::dispatch(BlockId block, const ir::Inst& inst) {
  const classfile::Bytes bytecode = top_->method.info->code->bytecode;
  const classfile::Instruction in = classfile::decode(bytecode, inst.bci);
  const std::vector<classfile::SwitchCase> cases = classfile::switch_cases(bytecode, in);
  const std::vector<BlockId>& ways = top_->body.fn.blocks[block].successors;
  if (cases.size() > kMostSwitchCases)
    code_.abandon(Reason::Switch, "it has a very long switch", "look it up in an array");
  const ValueId key = value_of(inst.operands[0]).id;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].target == static_cast<uint32_t>(in.target)) continue;
    const ValueId matches = code_.compare(Condition::Eq, key, code_.integer(cases[i].key));
    const std::optional<ir::Bits> known = code_.fn.constant(matches);
    if (known == 1) return go_to(block, ways[i + 1]);
    if (known) continue;
    Flow rest = code_.branch(matches);
    go_to(block, ways[i + 1]);
    code_.flow = std::move(rest);
  }
  go_to(block, ways[0]);
}

void Translator::note_throw(BlockId doomed) {
  const bool is_here = is_root() || is_users(top_->method);
  const uint32_t bci = is_here ? top_->body.fn.terminator(doomed).bci : code_.source_bci;
  code_.obstacles.push_back(code_.source->reject(Reason::Throw, bci, "it throws", "check that before the loop"));
}

void Translator::go_to(BlockId from, BlockId to) {
  const ir::Body& body = top_->body;
  if (is_root() && !body.loops.contains(root_loop_, to)) {
    code_.emit(Op::Return, Type::Void, {});
    return;
  }
  if (body.is_doomed[to]) return note_throw(to);
  std::vector<Value> values;
  for (const ValueId phi : body.fn.phis(to)) values.push_back(value_of(body.fn.incoming(phi, from)));
  if (to <= from) return repeat(to, std::move(values));
  top_->arrivals[to].push_back({std::move(code_.flow), std::move(values)});
}

void Translator::repeat(BlockId header, std::vector<Value> values) {
  const OpenLoop& loop = top_->open_loops.at(header);
  const std::vector<ContextId> loops = loops_around(header);
  for (Value& value : values) objects_.carry_round(value, loop.began, loops);
  for (auto& [id, value] : code_.flow.variables) {
    if (loop.header.flow.variables.contains(id)) objects_.carry_round(value, loop.began, loops);
    if (id >= kFirstCarried && is_root() && header == root_body_.loops[root_loop_].header &&
        members_.layout.inputs[id - kFirstCarried].kind == Input::Kind::Counter) {
      value.id = code_.emit(Op::Add, Type::Int, {loop.header.flow.variables.at(id).id, code_.integer(1)});
    }
  }
  code_.close_loop(loop.header, values, code_.shapes[loop_at(header)]);
}

}  // namespace craton::analyzer::flat
