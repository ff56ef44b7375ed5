#include "cpu-jit/methods/front/translator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "classfile/members.hpp"
#include "cpu-jit/methods/front/facts.hpp"
#include "cpu-jit/methods/front/layout.hpp"
#include "ir/build/builder.hpp"
#include "ir/passes/pipeline.hpp"
#include "vm/heap/dead_stack.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::jit {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;

// Each attempt learns of objects that escape. What is left after this many is allocated.
constexpr int kMaxAttempts = 5;
constexpr double kUnknownTrips = 100;

// Counts stop at a ceiling, so one that has reached it stands for more.
double weight_of(uint8_t count) { return count == vm::kMaxBranchCount ? 4.0 * count : count + 0.5; }

}  // namespace

Result<Unit> build_unit(const Strategy& strategy) try {
  const vm::Method& method = *strategy.point().method;
  if (method.holder->loader->is_unloaded()) return Error{"its class has been unloaded"};
  Result<ir::Function> fn = ir::build_resumable_function(
      method.file(), *method.info,
      strategy.starts_at_loop() ? std::optional<uint32_t>(strategy.point().bci) : std::nullopt);
  if (!fn) return Error{"only the interpreter can run it, since " + fn.error().message};
  if (must_be_interpreted(method) || method.frame_slots >= vm::kMaxDeoptimizedSlots / 2) {
    return Error{"only the interpreter can run it"};
  }
  LoopEntry entry = strategy.starts_at_loop() ? prepare_loop_entry(*fn, *method.translation) : LoopEntry{};
  ir::after_step("build", *fn);
  const ir::Body body(*std::move(fn));
  LinkedWorld world;
  return Translator(strategy, world, body, std::move(entry)).finish();
} catch (const std::logic_error& error) {
  return Error{error.what()};
}

Translator::Translator(const Strategy& strategy, ir::World& world, const ir::Body& body, LoopEntry entry)
    : Inliner(world, &code_, &heap_),
      strategy_(strategy),
      root_body_(body),
      entry_(std::move(entry)),
      code_(strategy),
      heap_(code_, world),
      vectors_(code_, heap_, world, strategy.is_early) {
  if (strategy.tier == Tier::Llvm) code_.boxing = &vectors_;
}

Unit Translator::finish() {
  // Most escape, and finding that out takes another attempt.
  heap_.makes_virtual_arrays = strategy_.tier == Tier::Llvm;
  for (int attempts = 1; attempts == 1 || !code_.is_final(); ++attempts) {
    heap_.makes_virtual_objects = attempts < kMaxAttempts;
    attempt();
  }
  return {&strategy_.code,   std::move(code_.fn), inlinings(),
          std::move(exits_), std::move(loops_),   std::move(code_.constants)};
}

void Translator::attempt() {
  begin_attempt();
  code_.size_of_validity_checks = 0;
  exits_.clear();
  loops_.clear();
  const BlockId start = code_.fn.add_block();
  code_.jump_to(start);
  code_.flow.block = start;

  Activation root = {nullptr, *describe(strategy_.point().method), root_body_};
  top_ = &root;
  const std::vector<Value> slots = strategy_.starts_at_loop() ? receive_frame() : receive_arguments();
  root.arguments = slots;
  for (const ValueId id : root_body_.fn.blocks[ir::kEntry].insts) {
    if (root_body_.fn[id].op == Op::Param) root.values[id] = slots[root_body_.fn[id].immediate];
  }
  const bool must_lock = root.method.is(classfile::kSynchronized) && !strategy_.starts_at_loop();
  const vm::Insn* ip =
      must_lock ? translation().lock_instruction() : translation().body_of_label(std::max(strategy_.point().bci, 0));
  code_.flow.state = make_state({ip, vm::Exit::Kind::At, slots}).id;
  // This one counts the entry.
  if (strategy_.tier == Tier::Fast) code_.emit(Op::CheckStack, Type::Void, {});
  run(ir::kEntry);

  for (ir::Arrival& arrival : root.returns) {
    code_.flow = std::move(arrival.flow);
    const Value& result = arrival.values[0];
    code_.emit(Op::Return, Type::Void,
               result.type != Type::Void ? std::vector{code_.real(result)} : std::vector<ValueId>());
  }
  top_ = nullptr;
}

std::vector<Value> Translator::receive_arguments() {
  const vm::Method& root = method();
  std::vector<Value> slots;
  for (const std::string_view descriptor : classfile::argument_slots(*root.info)) {
    const Type type = ir::type_of(classfile::type_of(descriptor));
    slots.push_back(type != Type::Void
                        ? code_.typed(code_.emit(Op::Param, type, {}, std::ssize(slots)), *root.holder, descriptor)
                        : Value{});
  }
  if (root.is_static()) return slots;
  slots[0] = narrowed(code_.primitive(slots[0].id), *root.holder);
  slots[0].facts.is_non_null = true;
  return slots;
}

std::vector<Value> Translator::receive_frame() {
  const auto parameter = [&](Type type, int64_t slot) {
    return code_.primitive(code_.emit(Op::Param, type, {}, slot));
  };
  std::vector<Value> slots(method().frame_slots);
  for (const ir::Inst& inst : root_body_.fn.insts) {
    if (inst.op == Op::Param) slots[inst.immediate] = parameter(inst.type, inst.immediate);
  }
  if (method().is(classfile::kSynchronized)) {
    top_->locked = parameter(Type::Ref, std::ssize(slots) - 1);
    top_->locked.facts.is_non_null = true;
  }
  awaited_loops_ = receive_awaited_loops();
  return slots;
}

Value Translator::receive(ValueId id) {
  throw std::logic_error(fmt::format("the value of bci {} is missing", top_->body.fn[id].position.bci));
}

Value Translator::translate(const ir::Inst& inst, Values in) {
  if (inst.op == Op::InvokeSpecial && vm::is_object_constructor(file().pool.member(inst.pool_index()))) return {};
  if (info(inst.op).immediate == ir::Immediate::Pool && !is_linked(inst)) {
    if (inst.op != Op::CheckCast && inst.op != Op::InstanceOf) code_.deoptimize();
    // It has seen nothing but null.
    code_.require(code_.is_null(in[0]));
    return code_.zero(inst.op == Op::CheckCast ? ir::Element::Reference : ir::Element::Int);
  }
  catch_fault(inst, in);
  if (ir::is_invocation(inst.op) || inst.op == Op::InvokeDynamic) return invoke(inst, in);
  switch (inst.op) {
    case Op::LoadConstant: return code_.constant_value(inst.type, ir::truncated(inst.type, insn().constant.bits));
    case Op::Store: heap_.store_element(in[0], in[1].id, inst.element(), in[2].id); return {};
    case Op::GetField: {
      // That of a virtual object may have been through a phi, which forgets its class.
      Value value = Inliner::translate(inst, in);
      if (!value.is_real() || bound_of(value) != nullptr || in[0].is_real()) return value;
      const vm::Field& field = field_of(link_field(inst));
      vm::Class* const bound = bound_for(*field.holder, field.descriptor);
      return bound != nullptr ? narrowed(value, *bound) : value;
    }
    case Op::Rem: return inst.type == Type::Double ? call_remainder(in[0].id, in[1].id) : Inliner::translate(inst, in);
    case Op::Caught: {
      Value exception = code_.primitive(code_.load(code_.thread(), layout::kException));
      exception.facts.is_non_null = true;
      code_.store(code_.thread(), layout::kException, code_.address(nullptr));
      code_.emit_named(Op::CallNative, Type::Void, {},
                       {"clear_dead_stack", reinterpret_cast<const void*>(&vm::clear_dead_stack_if_exhausted)});
      return exception;
    }
    default: return Inliner::translate(inst, in);
  }
}

// An instruction that has run during its class's initialisation has its constant, but stays a Link to make other
// threads wait. For the thread that initialises the class, it is as good as linked.
bool Translator::is_linked(const ir::Inst& inst) {
  if (op_of(insn()) != vm::Op::Link) return true;
  const vm::Slot constant = {vm::load_shared(insn().constant.bits)};
  if (constant.bits == 0) return false;
  const vm::Class* awaited = nullptr;
  if (inst.op == Op::GetStatic || inst.op == Op::PutStatic) awaited = &class_of(link_field(inst).holder);
  if (inst.op == Op::New) awaited = constant.as<vm::Class*>();
  if (inst.op == Op::InvokeStatic) {
    const vm::Method* const callee = vm::resolved_method(*method().edition, inst.pool_index());
    if (callee == constant.as<vm::Method*>()) awaited = callee->holder;
  }
  if (awaited != nullptr && !awaited->is_initialized()) {
    const ValueId initializer = code_.load(code_.address(awaited), layout::kInitializer);
    code_.require(code_.compare(ir::Condition::Eq, initializer, code_.thread()));
  }
  return awaited != nullptr;
}

ir::ClassId Translator::link_class(const ir::Inst& inst) {
  const vm::Class& klass = *insn().constant.as<vm::Class*>();
  return id_of(inst.op == Op::NewRefArray ? *klass.component : klass);
}

ir::Field Translator::link_field(const ir::Inst& inst) {
  return *world_.resolve_field(top_->method, inst.pool_index());
}

// How often the interpreter has gone each way. The bytecode after a branch starts the nearest block that follows it.
std::array<uint8_t, 2> Translator::counts_of(const ir::Inst& branch) const {
  const ir::Function& fn = top_->body.fn;
  const auto distance = [&](size_t way) {
    return ir::start_of(fn, fn.blocks[branch.block].successors[way]) - branch.position.bci - 1;
  };
  const bool true_jumps = distance(0) > distance(1);
  const vm::Insn& counted = translation().insn_for(branch.position.bci);
  return {counted.count(true_jumps), counted.count(!true_jumps)};
}

std::optional<double> Translator::weigh_branch(const ir::Inst& branch, ValueId condition) {
  const ir::Body& body = top_->body;
  const std::vector<BlockId>& ways = body.fn.blocks[branch.block].successors;
  const ir::LoopId loop = body.loops.innermost(branch.block);
  const std::array<uint8_t, 2> counts = counts_of(branch);
  if (strategy_.prunes && counts[0] == 0 && counts[1] == 0) code_.deoptimize();
  if (!strategy_.prunes || (counts[0] != 0 && counts[1] != 0) || must_report_exit(branch.position.bci)) {
    const double skew = weight_of(counts[0]) / weight_of(counts[1]);
    // LLVM reads a trip count in the skew, and vectorises no loop that seems short.
    const bool is_long =
        counts[1] == vm::kMaxBranchCount && loop != ir::kNoLoop && body.loops[loop].header == branch.block &&
        std::ranges::count(guess_counted_tests(body.fn, body.loops, loop, file().pool), branch.operands[0]) != 0 &&
        !body.loops.contains(loop, ways[0]);
    return is_long ? std::min(skew, 1 / kUnknownTrips) : skew;
  }

  const size_t taken = counts[0] != 0 ? 0 : 1;
  if (loop == ir::kNoLoop || body.loops.contains(loop, ways[1 - taken]) || body.is_doomed[ways[1 - taken]]) {
    code_.require(condition, taken == 0);
  } else {
    // A loop that has yet to end must keep its exit, to be seen as counted.
    code_.leave_unless(condition, taken == 0, code_.flow.state);
  }
  go_to(branch.block, ways[taken]);
  return std::nullopt;
}

// The interpreter has an instruction for each case, and then one for the default.
void Translator::take_switch(const ir::Inst& inst, ValueId key) {
  const std::vector<BlockId>& ways = top_->body.fn.blocks[inst.block].successors;
  const vm::Insn* const default_entry = &insn();
  std::vector<ValueId> operands = {key};
  for (size_t i = 1; i < ways.size(); ++i) operands.push_back(value_of(inst.operands[i]).id);
  code_.emit(Op::Switch, Type::Void, std::move(operands));
  const ir::Flow before = code_.flow;
  for (size_t i = 0; i < ways.size(); ++i) {
    code_.flow = before;
    code_.flow.block = code_.fn.add_block();
    code_.fn.add_edge(before.block, code_.flow.block);
    if (strategy_.prunes && (i == 0 ? default_entry : default_entry - (ways.size() - i))->count(true) == 0) {
      code_.leave_through(before.state);
    } else {
      go_to(inst.block, ways[i]);
    }
  }
}

// A cycle with two ways in may have lost the one that comes first.
bool Translator::can_reach(BlockId block) const {
  return block > top_->inst().block || top_->open_loops.contains(block);
}

std::optional<std::vector<Value>> Translator::take_edge(BlockId from, BlockId to) {
  if (!can_reach(to)) {
    code_.leave_through(code_.flow.state);
    return std::nullopt;
  }
  std::optional<std::vector<Value>> incoming = Inliner::take_edge(from, to);
  meet_site(from, to, *incoming);
  return incoming;
}

}  // namespace craton::jit
