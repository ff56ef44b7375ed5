#include "cpu-jit/methods/scope.hpp"

#include <algorithm>

#include "cpu-jit/methods/heap_access.hpp"
#include "cpu-jit/methods/layout.hpp"
#include "ir/build/builder.hpp"
#include "vm/interpreter/profile.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::jit {
namespace {

using ir::Op;
using ir::Type;
using ExitKind = vm::Exit::Kind;

constexpr double kUnknownTrips = 100;

// Counts stop at a ceiling, so one that has reached it stands for more.
double weight_of(uint8_t count) { return count == vm::kMaxBranchCount ? 4.0 * count : count + 0.5; }

// Fails now and then, in no step with any loop.
void stress_exit(Unit& unit) {
  static uint32_t noise = 1;
  const std::string last = unit.load("i32", address_of(&noise), "noise", "unordered");
  const std::string next = unit.out.value("add i32 {}, 12345", unit.out.value("mul i32 {}, 1103515245", last));
  unit.store("i32", next, address_of(&noise), "noise", "unordered");
  unit.guard(unit.out.value("icmp uge i32 {}, {}", next, UINT32_MAX / 32));
}

}  // namespace

Scope::Scope(Unit& unit, vm::Method& method, const Body& body, Scope* caller, const State* caller_state)
    : unit_(unit),
      out_(unit.out),
      method_(method),
      body_(body),
      fn_(body.fn),
      code_(*method.translation),
      caller_(caller),
      caller_state_(caller_state),
      inlined_at_(caller != nullptr ? &caller->site_here() : nullptr),
      values_(fn_.insts.size()),
      targets_(fn_.blocks.size()) {
  for (Target& target : targets_) target.label = out_.new_label();
  returns_.label = out_.new_label();
}

Ref Scope::run(std::span<const Ref> slots, Ref locked, Ref awaited_loops) {
  parameters_ = slots;
  locked_ = locked;
  awaited_loops_ = awaited_loops;
  if (method_.is(classfile::kSynchronized) && locked == nullptr) {
    locked_ =
        method_.is_static() ? unit_.constant(Type::Ref, reinterpret_cast<ir::Bits>(method_.holder->mirror)) : slots[0];
    lock(unit_, locked_, site_here(), unit_.flow.state);
  }
  lower_block(ir::kEntry);
  for (ir::BlockId block = 1; block < fn_.blocks.size(); ++block) {
    Target& target = targets_[block];
    if (target.arrivals.empty()) continue;
    if (body_.loops.contains(block)) {
      begin_loop(block);
    } else {
      const std::vector<Ref> merged = unit_.merge(target.label, target.arrivals);
      for (size_t i = 0; i < merged.size(); ++i) values_[fn_.blocks[block].insts[i]] = merged[i];
    }
    const size_t earlier_work = unit_.work();
    lower_block(block);
    target.work = unit_.work() - earlier_work;
  }
  for (const auto& [header, facts] : body_.loops) finish_loop(header);
  const std::vector<Ref> result = unit_.merge(returns_.label, returns_.arrivals);
  return result.empty() ? nullptr : result[0];
}

void Scope::lower_block(ir::BlockId block) {
  block_ = block;
  choose_predicates(block);
  for (const ir::ValueId id : fn_.blocks[block].insts) {
    const ir::Inst& inst = fn_[id];
    current_ = id;
    if (predicates_ != nullptr) predicates_->is_conditional = is_conditional_;
    if (inst.effect() == ir::Effect::Ends) return lower_terminator(inst);
    if (inst.op == Op::State) {
      note_state(inst);
    } else if (inst.op != Op::Phi) {
      values_[id] = lower(inst);
    }
    if (!unit_.is_reachable) return;
  }
}

void Scope::begin_loop(ir::BlockId header) {
  Target& target = targets_[header];
  last_loop_ = header;
  has_forked_ = false;
  open_preheader(header);
  unit_.merge_flows(target.label, target.arrivals);
  unit_.flow.state = nullptr;
  target.phis = &unit_.leave_gap();
  for (const ir::ValueId phi : fn_.phis(header)) {
    const Ref start = std::exchange(values_[phi], unit_.make(fn_[phi].type, out_.new_name()));
    if (target.predicates != nullptr && phi == body_.loops.at(header).counter->phi)
      target.predicates->start_counting(values_[phi], start);
  }
}

// If the loop is counted. Leaves the first values of its phis in their places.
void Scope::open_preheader(ir::BlockId header) {
  const Body::LoopFacts& loop = body_.loops.at(header);
  if (!loop.counter) return;
  const std::vector<ir::ValueId> phis = fn_.phis(header);
  const ir::Inst& state = fn_[fn_.blocks[header].insts[phis.size()]];
  vm::EntryPoint* const point = code_.loop_entry(state.bci);
  if (state.op != Op::State || point == nullptr) return;
  const vm::Insn* const ip = code_.body_of_label(state.bci);
  std::atomic<bool>& has_failed = (*unit_.strategy.failed_predicates)[ip];
  const bool has_predicates = unit_.strategy.prunes && !has_failed;
  if (!has_predicates && loop.may_wrap) return;

  Target& target = targets_[header];
  std::vector<Ref> starts = unit_.merge(std::exchange(target.label, out_.new_label()), target.arrivals);
  for (size_t i = 0; i < phis.size(); ++i) values_[phis[i]] = starts[i];
  const State& at_start = *make_state(state, ip, ExitKind::At);
  if (has_predicates) target.predicates = std::make_unique<LoopPredicates>(unit_, *loop.counter, at_start, has_failed);
  const size_t index = std::ranges::find(phis, loop.counter->phi) - phis.begin();
  target.polls = std::make_unique<LoopPolls>(unit_, *loop.counter, index, std::move(starts), at_start, *point);
  target.arrivals = {{out_.block(), unit_.flow, {}}};  // The rest is known when the loop is finished.
}

void Scope::choose_predicates(ir::BlockId block) {
  predicates_ = nullptr;
  predicated_loop_ = ir::kNoBlock;
  if (last_loop_ == ir::kNoBlock) {
    if (caller_ == nullptr) return;
    predicates_ = caller_->predicates_;
    is_conditional_ = has_forked_ || caller_->is_conditional_;
    return;
  }
  const std::map<ir::BlockId, bool>& blocks = body_.loops.at(last_loop_).blocks;
  const auto found = blocks.find(block);
  if (found == blocks.end() || targets_[last_loop_].predicates == nullptr) return;
  predicates_ = targets_[last_loop_].predicates.get();
  predicated_loop_ = last_loop_;
  is_conditional_ = has_forked_ && !found->second;
}

void Scope::finish_loop(ir::BlockId header) {
  Target& target = targets_[header];
  if (target.phis == nullptr) return;
  if (target.predicates != nullptr) target.predicates->finish();
  if (target.polls != nullptr) {
    size_t work = 0;
    for (const auto& [block, always_runs] : body_.loops.at(header).blocks) work += targets_[block].work;
    target.arrivals[0] = target.polls->finish(target.label, work, target.arrivals.size() > 1);
  } else if (target.arrivals.size() > 1) {
    unit_.add_work(kWorkBetweenPolls);
  }
  const std::vector<ir::ValueId> phis = fn_.phis(header);
  for (size_t i = 0; i < phis.size(); ++i) {
    *target.phis += fmt::format("  {} = {}\n", values_[phis[i]]->text, unit_.phi(target.arrivals, i));
  }
}

// A new state is taken only where the last one no longer holds, or belongs to a callee that has returned.
void Scope::note_state(const ir::Inst& inst) {
  if (!std::exchange(needs_state_, false) && unit_.flow.state != nullptr) return;
  if (inst.immediate == ir::kStateAfter) {
    if (fn_[current_ + 1].op == Op::Throw && fn_[current_ + 1].bci == inst.bci) return;
    const bool has_result = fn_[current_ - 1].type != Type::Void;
    unit_.flow.state =
        make_state(inst, &code_.insn_for(inst.bci), has_result ? ExitKind::AfterResult : ExitKind::After);
  } else {
    unit_.flow.state = make_state(inst, code_.body_of_label(inst.bci), ExitKind::At);
    if (targets_[block_].polls != nullptr) {
      std::vector<Ref> phis;
      for (const ir::ValueId phi : fn_.phis(block_)) phis.push_back(values_[phi]);
      targets_[block_].polls->begin_header(std::move(phis), unit_.flow.state);
    } else if (body_.loops.contains(block_)) {
      unit_.poll();
    }
  }
  if (unit_.strategy.stresses_exits) stress_exit(unit_);
}

const State* Scope::make_state(const ir::Inst& inst, const vm::Insn* ip, ExitKind kind) {
  if (ip == nullptr) throw std::logic_error(fmt::format("the interpreter cannot resume at bci {}", inst.bci));
  return unit_.make_state({caller_state_, &method_, ip, kind, operands_of(inst), locked_, awaited_loops_});
}

const State* Scope::state_during() {
  const ir::Inst& inst = fn_[current_];
  return make_state(fn_[inst.op == Op::Throw ? current_ - 1 : current_ + 1], &code_.insn_for(inst.bci),
                    ExitKind::Throwing);
}

const vm::CallSite& Scope::site_here() {
  return unit_.metadata->sites.emplace_back(vm::CallSite{&method_, fn_[current_].bci, inlined_at_});
}

void Scope::lower_terminator(const ir::Inst& inst) {
  switch (inst.op) {
    case Op::Branch: return lower_branch(inst);
    case Op::Switch: return lower_switch(inst);
    case Op::Return: return lower_return(inst);
    case Op::Throw: {
      const Ref exception = values_[inst.operands[0]];
      unit_.require_non_null(exception);
      unit_.store("ptr", unit_.use(exception), unit_.offset("%thread", layout::kException), "exception");
      return propagate_exception(*state_during());
    }
    default: return take_edge(block_, fn_.blocks[block_].successors[0]);
  }
}

void Scope::lower_branch(const ir::Inst& inst) {
  const std::vector<ir::BlockId>& successors = fn_.blocks[block_].successors;
  const Ref condition = values_[inst.operands[0]];
  const auto loop = body_.loops.find(block_);
  const bool tests_counter = loop != body_.loops.end() && loop->second.counter;
  if (targets_[block_].predicates != nullptr) targets_[block_].predicates->limit(values_[loop->second.counter->bound]);
  if (condition->constant) return take_edge(block_, successors[*condition->constant != 0 ? 0 : 1]);

  const vm::Insn& insn = code_.insn_for(inst.bci);
  const bool true_jumps =
      std::cmp_equal(start_of(fn_, successors[0]), classfile::decode(method_.info->code->bytecode, inst.bci).target);
  const uint8_t counts[] = {insn.count(true_jumps), insn.count(!true_jumps)};
  if (unit_.strategy.prunes && counts[0] == 0 && counts[1] == 0) return unit_.deoptimize();
  if (unit_.strategy.prunes && (counts[0] == 0 || counts[1] == 0) && !must_report_exit(inst.bci)) {
    if (targets_[block_].polls != nullptr && counts[0] == 0) {
      out_.begin_block(test_counter(unit_.exit_through(*unit_.flow.state), 0, 1 / kAlmostAlways));
    } else {
      unit_.guard(counts[0] != 0 ? condition->text : out_.value("xor i1 {}, true", condition->text));
    }
    return take_edge(block_, successors[counts[0] != 0 ? 0 : 1]);
  }
  const Flow before = unit_.flow;
  double skew = weight_of(counts[0]) / weight_of(counts[1]);
  // LLVM reads a trip count in the skew, and vectorises no loop that seems short.
  if (tests_counter && counts[1] == vm::kMaxBranchCount) skew = std::min(skew, 1 / kUnknownTrips);
  has_forked_ |= !tests_counter;
  std::string if_false;
  if (targets_[block_].polls != nullptr) {
    const std::string if_done = out_.new_label();
    if_false = test_counter(if_done, counts[0], skew);
    out_.begin_block(if_done);
  } else {
    if_false = unit_.fork(condition->text, skew);
  }
  take_edge(block_, successors[0]);
  unit_.resume(if_false, before);
  take_edge(block_, successors[1]);
}

// Ends the header of a counted loop, which the interpreter has left that many times. Returns the label of its body.
std::string Scope::test_counter(const std::string& if_done, uint8_t ends, double skew) {
  const Target& target = targets_[block_];
  const Ref bound = values_[body_.loops.at(block_).counter->bound];
  std::string body = out_.new_label();
  target.polls->test({.bound = bound,
                      .first_bound = target.predicates != nullptr ? target.predicates->invariant(bound) : nullptr,
                      .is_done = values_[fn_[current_].operands[0]]->text,
                      .if_done = if_done,
                      .if_not_done = body,
                      .skew = skew,
                      .ends = ends});
  return body;
}

void Scope::lower_switch(const ir::Inst& inst) {
  const classfile::Bytes bytecode = method_.info->code->bytecode;
  const std::vector<classfile::SwitchCase> cases =
      classfile::switch_cases(bytecode, classfile::decode(bytecode, inst.bci));
  const std::vector<ir::BlockId>& successors = fn_.blocks[block_].successors;
  const Ref key = values_[inst.operands[0]];
  if (key->constant) {
    const auto match = std::ranges::find(cases, *key->constant, &classfile::SwitchCase::key);
    return take_edge(block_, successors[match != cases.end() ? match - cases.begin() + 1 : 0]);
  }

  has_forked_ = true;
  const vm::Insn* default_entry = &code_.insn_for(inst.bci);
  std::vector<std::pair<std::string, ir::BlockId>> taken;
  const auto label_for = [&](const vm::Insn& entry, ir::BlockId successor) {
    if (unit_.strategy.prunes && entry.count(true) == 0) return unit_.exit_through(*unit_.flow.state);
    return taken.emplace_back(out_.new_label(), successor).first;
  };
  std::string table;
  for (size_t i = 0; i < cases.size(); ++i) {
    table += fmt::format(" i32 {}, label %{}", cases[i].key,
                         label_for((default_entry - cases.size())[i], successors[i + 1]));
  }
  out_.line("switch i32 {}, label %{} [{} ]", key->text, label_for(*default_entry, successors[0]), table);
  const Flow before = unit_.flow;
  for (const auto& [label, successor] : taken) {
    unit_.resume(label, before);
    take_edge(block_, successor);
  }
  unit_.is_reachable = false;
}

void Scope::lower_return(const ir::Inst& inst) {
  std::vector<Ref> result = operands_of(inst);
  if (!method_.holder->is_jdk && !result.empty() && classfile::size_of(method_.result) < 4) {
    const bool is_boolean = method_.result == ir::Element::Boolean;
    const Ref operands[] = {result[0], unit_.constant(Type::Int, 1)};
    const ir::Operation narrowing{is_boolean ? Op::And : Op::Narrow, Type::Int, Type::Int,
                                  static_cast<int64_t>(method_.result)};
    result[0] = unit_.compute(narrowing, std::span(operands).first(is_boolean ? 2 : 1));
  }
  if (locked_ != nullptr) unlock(unit_, locked_);
  returns_.arrivals.push_back(unit_.jump(returns_.label, std::move(result)));
}

// A cycle with two ways in may have lost the one that comes first.
bool Scope::can_reach(ir::BlockId from, ir::BlockId to) const { return to > from || targets_[to].phis != nullptr; }

void Scope::take_edge(ir::BlockId from, ir::BlockId to) {
  if (!can_reach(block_, to)) return unit_.deoptimize();
  std::vector<Ref> incoming;
  for (const ir::ValueId phi : fn_.phis(to)) incoming.push_back(values_[fn_.incoming(phi, from)]);

  if (const auto loop = body_.loops.find(to); loop != body_.loops.end()) {
    if (to <= from) {
      unit_.has_loops = true;
      unit_.has_counted_loops |= targets_[to].polls != nullptr;
    } else if (unit_.strategy.hoists_checks && unit_.flow.state != nullptr) {
      for (const ir::ValueId array : loop->second.arrays) {
        if (values_[array] == nullptr || values_[array]->constant) continue;
        unit_.require_non_null(values_[array]);
        unit_.length_of(values_[array]);
      }
    }
  }
  meet_site(from, to, incoming);
  if (unit_.is_reachable) targets_[to].arrivals.push_back(unit_.jump(targets_[to].label, std::move(incoming)));
}

// The thread's exception is set. Handlers that the interpreter has reached are compiled; all else that unwinding has
// to do, unlocking included, is left to it.
void Scope::propagate_exception(const State& thrown_at) {
  unit_.flow.state = nullptr;
  for (Scope* scope = this; scope != nullptr; scope = scope->caller_) {
    if (scope->try_handlers(thrown_at)) return;
    if (scope->locked_ == nullptr) continue;
    unit_.jump(unit_.exit_through(thrown_at), {});
    return;
  }
  out_.line("ret %outcome {{i64 0, i64 {}}}", static_cast<int>(vm::Outcome::Status::Threw));
  unit_.is_reachable = false;
}

// False if the exception may go on to the caller, from the unit's current block.
bool Scope::try_handlers(const State& thrown_at) {
  const std::vector<classfile::ExceptionHandler>& handlers = method_.info->code->handlers;
  const uint32_t bci = fn_[current_].bci;
  for (size_t i = 0; i < handlers.size(); ++i) {
    if (bci < handlers[i].start || bci >= handlers[i].end) continue;
    const ir::BlockId try_block = fn_.blocks[block_].predecessors[0];
    const std::span reachable = std::span(fn_.blocks[try_block].successors).subspan(1);
    const ir::BlockId handler =
        *std::ranges::find(reachable, handlers[i].handler, [&](ir::BlockId block) { return start_of(fn_, block); });
    vm::Class* type =
        handlers[i].catch_type != 0 ? vm::resolved_class(*method_.holder, handlers[i].catch_type) : nullptr;
    const bool is_compiled = code_.handlers[i].was_reached && can_reach(block_, handler);
    if (type == nullptr && (handlers[i].catch_type != 0 || !is_compiled)) {
      unit_.jump(unit_.exit_through(thrown_at), {});
      return true;
    }
    if (type == nullptr) {
      take_edge(try_block, handler);
      return true;
    }
    const std::string thrown = unit_.load("ptr", unit_.offset("%thread", layout::kException), "exception");
    const Ref matches =
        test_instance(unit_, unit_.make({.type = Type::Ref, .text = thrown, .is_non_null = true}), *type, false);
    const Flow before = unit_.flow;
    const std::string no_match = unit_.fork(matches->text, 1);
    if (is_compiled) {
      take_edge(try_block, handler);
    } else {
      unit_.jump(unit_.exit_through(thrown_at), {});
    }
    unit_.resume(no_match, before);
  }
  return false;
}

}  // namespace craton::jit
