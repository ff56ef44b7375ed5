// The way of an exception through the inlined frames.

#include <algorithm>

#include "cpu-jit/methods/front/layout.hpp"
#include "cpu-jit/methods/front/translator.hpp"
#include "ir/build/builder.hpp"

namespace craton::jit {
namespace {

using ir::BlockId;
using ir::Condition;
using ir::Op;
using ir::Type;
using ir::ValueId;

// A handler that is reached less often is not worth a branch in place of a check, which could leave its loop.
constexpr uint8_t kBusyHandler = 16;

bool covers(const classfile::ExceptionHandler& handler, uint32_t bci) {
  return bci >= handler.start && bci < handler.end;
}

// What an instruction throws if its own check fails; empty if it has none.
std::string_view fault_of(Op op) {
  switch (op) {
    case Op::CheckZero: return "java/lang/ArithmeticException";
    case Op::CheckBounds: return "java/lang/ArrayIndexOutOfBoundsException";
    case Op::CheckCast: return "java/lang/ClassCastException";
    case Op::CheckNull:
    case Op::GetField:
    case Op::PutField:
    case Op::InvokeVirtual:
    case Op::InvokeInterface: return "java/lang/NullPointerException";
    default: return {};
  }
}

bool ignores_exception(const ir::Function& fn, BlockId handler) {
  const ValueId caught = fn.blocks[handler].insts[fn.phis(handler).size()];
  return fn[caught].op == Op::Caught && std::ranges::none_of(fn.insts, [&](const ir::Inst& user) {
           return user.op != Op::State && user.op != Op::StateAfter && std::ranges::count(user.operands, caught) != 0;
         });
}

}  // namespace

void Translator::take_throw(const ir::Inst& inst) {
  const ValueId exception = code_.real(code_.non_null(value_of(inst.operands[0])));
  code_.store(code_.thread(), layout::kException, exception);
  propagate_exception(state_during().id);
}

// Whether an exception at the current instruction could meet anything to do on its way out of the unit.
bool Translator::may_handle_exceptions() const {
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const auto is_around = [&](const auto& handler) { return covers(handler, each->inst().position.bci); };
    if (each->locked.type != Type::Void || std::ranges::any_of(each->method.info->code->handlers, is_around))
      return true;
  }
  return false;
}

// The thread's exception is set. Handlers that the interpreter has reached are compiled; all else that unwinding has
// to do, unlocking included, is left to it.
void Translator::propagate_exception(ValueId thrown_at) {
  code_.note_effect();
  Activation* const thrower = top_;
  for (; top_ != nullptr; top_ = top_->caller) {
    locate(top_->current);
    if (try_handlers(thrown_at)) break;
    if (top_->locked.type == Type::Void) continue;
    code_.leave_through(thrown_at);
    break;
  }
  if (top_ == nullptr) code_.emit(Op::Unwind, Type::Void, {});
  top_ = thrower;
  locate(top_->current);
}

ir::Edge Translator::edge_to_handler(size_t index) const {
  const ir::Function& fn = top_->body.fn;
  const BlockId try_block = fn.blocks[top_->inst().block].predecessors[0];
  const std::span reachable = std::span(fn.blocks[try_block].successors).subspan(1);
  return {try_block, *std::ranges::find(reachable, top_->method.info->code->handlers[index].handler,
                                        [&](BlockId block) { return ir::start_of(fn, block); })};
}

// False if the exception may go on to the caller, from the current block.
[[gnu::no_sanitize("thread")]] bool Translator::try_handlers(ValueId thrown_at) {
  const std::vector<classfile::ExceptionHandler>& handlers = top_->method.info->code->handlers;
  for (size_t i = 0; i < handlers.size() && top_->inst().block != ir::kEntry; ++i) {
    if (!covers(handlers[i], top_->inst().position.bci)) continue;
    const ir::Edge edge = edge_to_handler(i);
    const bool catches_all = handlers[i].catch_type == 0;
    const ir::ClassId type =
        catches_all ? ir::ClassId::None : world_.resolve_class(top_->method, handlers[i].catch_type);
    std::optional<ir::Flow> no_match;
    if (type != ir::ClassId::None) {
      const ValueId thrown = code_.load(code_.thread(), layout::kException);
      no_match = code_.branch(code_.emit_named(Op::IsInstance, Type::Bool, {thrown, code_.constant(Type::Bool, 0)},
                                               symbol_of(class_of(type))),
                              1);
    }
    if ((catches_all || no_match) && translation().handlers[i].times_reached != 0 && can_reach(edge.to)) {
      go_to(edge.from, edge.to);
    } else {
      code_.leave_through(thrown_at);
    }
    if (!no_match) return true;
    code_.flow = *std::move(no_match);
  }
  return false;
}

// To the handler of this method that catches the fault, if it has often been reached from here and never looks at it.
[[gnu::no_sanitize("thread")]] std::optional<ir::Edge> Translator::edge_for_ignored(std::string_view fault) {
  const std::vector<classfile::ExceptionHandler>& handlers = top_->method.info->code->handlers;
  const uint32_t bci = top_->inst().position.bci;
  for (size_t i = 0; i < handlers.size(); ++i) {
    if (!covers(handlers[i], bci)) continue;
    if (handlers[i].catch_type != 0) {
      const ir::ClassId thrown = world_.find_class(ir::ClassId::None, fault);
      const ir::ClassId caught = world_.resolve_class(top_->method, handlers[i].catch_type);
      if (thrown == ir::ClassId::None || caught == ir::ClassId::None) break;
      if (!world_.is_subtype(thrown, caught)) continue;
    }
    const vm::Translation::Handler& profile = translation().handlers[i];
    if (profile.times_reached < kBusyHandler || (profile.reached_from >> bci % 64 & 1) == 0) break;
    const ir::Edge edge = edge_to_handler(i);
    return can_reach(edge.to) && ignores_exception(top_->body.fn, edge.to) ? std::optional(edge) : std::nullopt;
  }
  return std::nullopt;
}

// No program can tell that such an exception is never made. The check still follows, since what comes after it may be
// moved ahead of a branch.
void Translator::catch_fault(const ir::Inst& inst, Values in) {
  const std::string_view fault = fault_of(inst.op);
  const std::optional<ir::Edge> edge = !fault.empty() ? edge_for_ignored(fault) : std::nullopt;
  if (!edge) return;
  const auto divert = [&](ValueId fails) {
    if (code_.fn.constant(fails) == 0) return;
    ir::Flow onward = code_.branch(fails, 1);
    go_to(edge->from, edge->to);
    code_.flow = std::move(onward);
  };
  switch (inst.op) {
    case Op::CheckZero: return divert(code_.compare(Condition::Eq, in[0].id, code_.constant(in[0].type, 0)));
    case Op::CheckBounds:
      divert(code_.compare(Condition::Lt, in[0].id, code_.integer(0)));
      return divert(code_.compare(Condition::Ge, in[0].id, in[1].id));
    case Op::CheckCast: {
      const ValueId passes = code_.emit(
          Op::Or, Type::Int, {code_.to_flag(code_.is_null(in[0])), heap_.is_instance(in[0], link_class(inst)).id});
      return divert(code_.compare(Condition::Eq, passes, code_.integer(0)));
    }
    default: return divert(code_.is_null(in[0]));
  }
}

}  // namespace craton::jit
