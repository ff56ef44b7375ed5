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

constexpr int kMostAttempts = 24;
constexpr size_t kMostSwitchCases = 256;

}  // namespace

Translator::Translator(World& world, Inspector* inspector, const Method& method, const ir::Body& body, ir::LoopId loop)
    : Inliner(world, &code_, &heap_),
      directives_(world.directives()),
      root_method_(method),
      root_body_(body),
      root_loop_(loop),
      code_(world),
      members_(code_, world, inspector),
      heap_(code_, world, members_) {}

ir::Function Translator::flatten() {
  for (int attempts = 0; attempts == 0 || !code_.is_final(); ++attempts) {
    if (attempts == kMostAttempts) {
      code_.give_up(Reason::TooLarge, "its objects take too many shapes", "split it into several loops");
    }
    attempt();
  }
  if (code_.finish(code_.fn.blocks[ir::kEntry].successors[0])) {
    ir::Function fn = code_.fn;
    simplify_divisions(fn);
    return fn;
  }

  // Throws are mostly on side branches, so the last obstacle of another kind is the likeliest to be in the way.
  const std::vector<Rejected>& obstacles = code_.obstacles;
  if (obstacles.empty()) code_.give_up(Reason::Dependence, "the loop never repeats", "remove it");
  const auto other = std::find_if(obstacles.rbegin(), obstacles.rend(),
                                  [](const Rejected& each) { return each.reason != Reason::Throw; });
  throw CannotFlatten{other != obstacles.rend() ? *other : obstacles.back()};
}

void Translator::attempt() {
  begin_attempt();
  members_.begin_attempt();
  unknown_calls_.clear();
  divisions_.clear();
  Activation root = {nullptr, root_method_, root_body_};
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
  members_.heap_plan.is_of_stream = source().where(0) == kTheStream;
  locate(state);
  if (root_body_.loops.irreducible())
    code_.give_up(Reason::Unsupported, "a loop has two ways in", "compile it with javac");
  for (uint32_t slot = 0; slot < fn[state].operands.size(); ++slot) slots_.try_emplace(fn[state].operands[slot], slot);

  const std::vector<ValueId> phis = fn.phis(header);
  std::vector<std::pair<InputId, size_t>> carried_slots;
  std::vector<Value> starts;
  for (const ValueId phi : phis) {
    const std::string name = source().variable(slots_.at(phi), code_.position.bci);
    if (fn[phi].type == Type::Ref) {
      code_.give_up(Reason::Dependence, name + " carries a reference from one iteration to the next",
                    "count through an array or an ArrayList, and keep an index");
    }
    // A value may stand in several slots, and each of them must be brought up to date.
    for (uint32_t slot = 0; slot < fn[state].operands.size(); ++slot) {
      if (fn[state].operands[slot] != phi) continue;
      const InputId input = members_.use({.slot = slot, .element = element_for(fn[phi].type)}, name);
      members_.heap_plan.inputs[input].is_written = true;
      carried_slots.emplace_back(input, starts.size());
      members_.parameter(input);
    }
    starts.push_back(code_.primitive(members_.parameter(carried_slots.back().first)));
  }
  for (const InputId input : members_.carried()) {
    code_.flow.variables[kFirstCarried + input] = code_.primitive(members_.parameter(input));
  }

  open_loop(header, starts);
  const Arrival& loop = top_->open_loops.at(header).header;
  std::vector<ValueId> frame(members_.heap_plan.inputs.size(), kNoValue);
  for (const auto& [input, phi] : carried_slots) frame[input] = loop.values[phi].id;
  for (const auto& [variable, value] : loop.flow.variables) frame[variable - kFirstCarried] = value.id;
  code_.emit(Op::State, Type::Void, std::move(frame));
}

// A null or an unknown class is no obstacle to a loop over an empty list, which is where they come from.
void Translator::note_dead_end(BlockId block) {
  if (code_.obstacles.empty()) return;
  if (const Reason reason = code_.obstacles.back().reason; reason == Reason::Throw || reason == Reason::TypeCheck)
    return;
  const ir::Loops& loops = top_->body.loops;
  const ir::LoopId end = is_root() ? root_loop_ : ir::kNoLoop;
  for (ir::LoopId loop = loops.innermost(block); loop != end; loop = loops[loop].parent) {
    const auto open = top_->open_loops.find(loops[loop].header);
    // A loop that counts or walks a collection is taken to be entered. Any other may be there for a rare case.
    if (open != top_->open_loops.end() && !guess_counted_tests(top_->body.fn, loops, loop, file().pool).empty()) {
      code_.obstructed_loops.insert(open->second.header.flow.block);
    }
  }
}

void Translator::locate(ValueId id) {
  Inliner::locate(id);
  code_.depth = 1 - root_body_.loops[root_loop_].depth;
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const ir::LoopId loop = each->body.loops.innermost(each->inst().block);
    if (loop != ir::kNoLoop) code_.depth += each->body.loops[loop].depth;
  }
  code_.library_call.reset();
  for (const Activation* each = top_; each != nullptr && world_.is_jdk(each->method.holder); each = each->caller) {
    code_.library_call = each->caller != nullptr ? std::optional(each->method) : std::nullopt;
  }
  if (!is_users()) return;
  code_.source.emplace(source());
  code_.source_bci = code_.position.bci;
}

// What the root takes from its frame is looked at only when it is used, so that nothing else need be guarded.
Value Translator::receive(ValueId id) {
  if (!is_root() || !slots_.contains(id)) throw DeadEnd{};
  const ir::Inst& inst = root_body_.fn[id];
  // A for-each keeps its array's length in a slot, where the proof could not tell what it is.
  if (inst.op == Op::Length && slots_.contains(inst.operands[0])) return heap_.length_of(value_of(inst.operands[0]));
  const uint32_t slot = slots_.at(id);
  const std::string name = source().variable(slot, top_->inst().position.bci);
  if (inst.type == Type::Ref) return members_.slot(slot, name);
  return code_.primitive(members_.parameter(members_.use({.slot = slot, .element = element_for(inst.type)}, name)));
}

// The JDK's collections test their indices by hand. As a bounds check, the host can make the test for them all.
std::optional<double> Translator::weigh_branch(const ir::Inst& branch, ValueId condition) {
  const ir::Inst test = code_.fn[condition];
  const bool is_ordering = test.op == Op::Compare && code_.fn[test.operands[0]].type == Type::Int &&
                           (test.condition() == Condition::Lt || test.condition() == Condition::Ge);
  if (!is_ordering || is_root() || !world_.is_jdk(top_->method.holder) || !file().name.starts_with("java/util/"))
    return 0;
  const std::vector<BlockId>& ways = top_->body.fn.blocks[branch.block].successors;
  const size_t below = test.condition() == Condition::Lt ? 0 : 1;
  if (!top_->body.is_doomed[ways[1 - below]] || code_.fn.constant(test.operands[1])) return 0;
  const ValueId limit = code_.emit(Op::Max, Type::Int, {test.operands[1], code_.integer(0)});
  code_.emit(Op::CheckBounds, Type::Void, {test.operands[0], limit});
  go_to(branch.block, ways[below]);
  return std::nullopt;
}

void Translator::take_switch(const ir::Inst& inst, ValueId key) {
  const ir::Function& fn = top_->body.fn;
  const std::vector<BlockId>& ways = fn.blocks[inst.block].successors;
  if (ways.size() - 1 > kMostSwitchCases)
    code_.abandon(Reason::Switch, "it has a very long switch", "look it up in an array");
  for (size_t i = 1; i < ways.size(); ++i) {
    if (fn.blocks[ways[i]].successors == fn.blocks[ways[0]].successors) continue;
    Flow rest = code_.branch(code_.compare(Condition::Eq, key, value_of(inst.operands[i]).id));
    go_to(inst.block, ways[i]);
    code_.flow = std::move(rest);
  }
  go_to(inst.block, ways[0]);
}

void Translator::take_throw(const ir::Inst& inst) {
  const uint32_t bci = is_users() ? inst.position.bci : code_.source_bci;
  code_.obstacles.push_back(code_.source->reject(Reason::Throw, bci, "it throws", "check that before the loop"));
}

std::optional<std::vector<Value>> Translator::take_edge(BlockId from, BlockId to) {
  const ir::Body& body = top_->body;
  if (is_root() && !body.loops.contains(root_loop_, to)) {
    code_.emit(Op::Return, Type::Void, {});
    return std::nullopt;
  }
  if (body.is_doomed[to]) {
    take_throw(body.fn.terminator(to));
    return std::nullopt;
  }
  if (is_root() && to == body.loops[root_loop_].header) {
    for (const auto& [id, first] : top_->open_loops.at(to).header.flow.variables) {
      if (members_.heap_plan.inputs[id - kFirstCarried].kind != Input::Kind::Counter) continue;
      code_.flow.variables[id].id = code_.emit(Op::Add, Type::Int, {first.id, code_.integer(1)});
    }
  }
  return Inliner::take_edge(from, to);
}

}  // namespace craton::analyzer::flat
