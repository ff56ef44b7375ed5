#include <algorithm>

#include "cpu-jit/methods/heap_access.hpp"
#include "cpu-jit/methods/intrinsics.hpp"
#include "cpu-jit/methods/layout.hpp"
#include "cpu-jit/methods/scope.hpp"
#include "vm/heap/heap.hpp"
#include "vm/interpreter/linker.hpp"
#include "vm/interpreter/profile.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::jit {
namespace {

using ir::Type;
using Kind = vm::Method::Kind;

// Inlining. Sizes of callees are in bytes of bytecode, and budgets in lines of LLVM assembly, which is what takes time.
constexpr size_t kTrivialSize = 12;
constexpr size_t kSmallSize = 35;
constexpr size_t kHotSize = 325;
constexpr size_t kBudget = 2500;
constexpr size_t kHardBudget = 8000;
constexpr size_t kLargeCompiledLines = 700;
constexpr int kMaxDepth = 12;
constexpr int kHardMaxDepth = 40;
constexpr uint16_t kHotCalls = 200;

constinit const vm::KnownField<vm::Object*> kForm{"java/lang/invoke/MethodHandle", "form"};
constinit const vm::KnownField<vm::Object*> kFormEntry{"java/lang/invoke/LambdaForm", "vmentry"};

std::vector<Ref> by_slot(std::span<const Ref> values) {
  std::vector<Ref> slots;
  for (const Ref value : values) {
    slots.push_back(value);
    if (ir::is_wide(value->type)) slots.push_back(nullptr);
  }
  return slots;
}

std::vector<Ref> as_values(Ref result) { return result != nullptr ? std::vector{result} : std::vector<Ref>(); }

bool is_array_copy(const vm::Method& method) {
  return method.name == "arraycopy" && method.holder->name == "java/lang/System";
}

// Code keeps what it has inlined alive, so code that is never unloaded leaves out classes that could be.
bool may_depend_on(Unit& unit, const vm::Class& klass) {
  if (klass.mortal_loader == nullptr) return true;
  if (klass.loader->is_unloaded() || unit.strategy.point->method->holder->mortal_loader == nullptr) return false;
  unit.metadata->constants.push_back(klass.mortal_loader);
  return true;
}

// The results of the ways that one call may go.
class Ways {
 public:
  explicit Ways(Unit& unit) : unit_(unit), label_(unit.out.new_label()) {}

  void add(Ref result) {
    if (unit_.is_reachable) arrivals_.push_back(unit_.jump(label_, as_values(result)));
  }
  Ref join() {
    const std::vector<Ref> merged = unit_.merge(label_, arrivals_);
    return merged.empty() ? nullptr : merged[0];
  }

 private:
  Unit& unit_;
  std::string label_;
  std::vector<Arrival> arrivals_;
};

}  // namespace

Ref Scope::lower_call(const classfile::Instruction& at, const vm::Insn& insn, vm::Op op,
                      std::span<const Ref> operands) {
  std::vector<Ref> arguments = by_slot(operands);
  switch (op) {
    case vm::Op::InvokeDirect: unit_.require_non_null(arguments[0]); [[fallthrough]];
    case vm::Op::InvokeStatic:
      return call_known(*insn.constant.as<vm::Method*>(), std::move(arguments), insn.c >= kHotCalls);
    case vm::Op::InvokeVirtual:
    case vm::Op::InvokeInterface:
      return call_dispatched(*insn.constant.as<vm::CallProfile*>()->resolved, &insn, std::move(arguments));
    case vm::Op::InvokeAdapter: {
      const vm::CallAdapter& adapter = *insn.constant.as<vm::CallAdapter*>();
      if (adapter.has_receiver) unit_.require_non_null(arguments[0]);
      arguments.push_back(unit_.constant(Type::Ref, reinterpret_cast<ir::Bits>(adapter.appendix)));
      arguments.resize(adapter.method->argument_slots);
      const Ref result = call_known(*adapter.method, std::move(arguments), true);
      return fn_[current_].type != Type::Void ? result : nullptr;
    }
    default: {
      // The interpreter has replaced a call of a getter with its read. After invokespecial, an override may be that.
      const vm::Field* field = vm::field_returned_by(*vm::resolved_method(*method_.holder, at.index));
      if (field != nullptr && field->offset == insn.constant.as<int64_t>())
        return read_field(unit_, arguments[0], *field);
      unit_.deoptimize();
      return nullptr;
    }
  }
}

Ref Scope::call_dispatched(vm::Method& resolved, const vm::Insn* profiled, std::vector<Ref> arguments) {
  const Ref receiver = arguments[0];
  unit_.require_non_null(receiver);
  const vm::CallProfile profile =
      profiled != nullptr ? *profiled->constant.as<vm::CallProfile*>() : vm::CallProfile{&resolved, -1, {}, {}, 1};
  const bool is_hot = profiled == nullptr || profile.counts[0] + profile.counts[1] + profile.others >= kHotCalls;
  if (vm::Method* target = receiver->bound != nullptr ? known_target(*receiver->bound, resolved) : nullptr) {
    const bool is_final = target->is(classfile::kFinal) && !resolved.holder->is_interface();
    if (receiver->is_exact || is_final) return call_known(*target, std::move(arguments), is_hot);
  }

  Ways ways(unit_);
  const size_t commoner = profile.counts[1] > profile.counts[0] ? 1 : 0;
  bool covers_all = unit_.strategy.prunes && profile.others == 0;
  for (const size_t i : {commoner, 1 - commoner}) {
    if (profile.classes[i] == 0) continue;
    auto& klass = *reinterpret_cast<vm::Class*>(uintptr_t{profile.classes[i]});
    if (!may_depend_on(unit_, klass) ||
        (receiver->bound != nullptr && (receiver->is_exact || !klass.is_subtype_of(*receiver->bound)))) {
      covers_all = false;  // The profile comes from other callers.
      continue;
    }
    // Among many classes, a count stays high only for one that makes up a good share.
    vm::Method* target = known_target(klass, resolved);
    if (target == nullptr || (profile.others != 0 && profile.counts[i] < kHotCalls / 2)) {
      covers_all = false;
      continue;
    }
    const Flow before = unit_.flow;
    const bool is_last = i != commoner || profile.classes[1 - i] == 0;
    const std::string other =
        unit_.fork(out_.value("icmp eq i32 {}, {}", unit_.class_word(receiver), profile.classes[i]),
                   is_last && covers_all ? kAlmostAlways : 3);
    arguments[0] = narrowed(unit_, receiver, klass, true);
    if (predicates_ != nullptr && i == commoner && is_last && covers_all)
      predicates_->identified(arguments[0], receiver);
    ways.add(call_known(*target, arguments, is_hot));
    unit_.resume(other, before);
  }
  arguments[0] = receiver;
  if (covers_all) {
    unit_.deoptimize();
  } else {
    ways.add(call_out_of_line(select_at_run_time(resolved, receiver), resolved, arguments));
  }
  return ways.join();
}

std::string Scope::select_at_run_time(vm::Method& resolved, Ref receiver) {
  if (resolved.vtable_index < 0 && !resolved.holder->is_interface()) return address_of(&resolved);
  const std::string klass = unit_.class_of(receiver);
  if (resolved.vtable_index >= 0) {
    const std::string table = unit_.load("ptr", unit_.offset(klass, layout::kVtable), "metadata");
    return unit_.load("ptr", unit_.offset(table, int64_t{resolved.vtable_index} * 8), "metadata");
  }
  // A selection that the class does not remember yet is the interpreter's to make.
  const std::string search = out_.new_label();
  const std::string entry = out_.new_name();
  const std::string next = out_.new_name();
  const std::string before = out_.block();
  const int64_t bucket = layout::kInterfaceDispatch + static_cast<int64_t>(vm::dispatch_bucket_of(resolved)) * 8;
  const std::string first = unit_.load("ptr", unit_.offset(klass, bucket), "dispatch", "unordered");
  out_.line("br label %{}", search);
  out_.begin_block(search);
  const std::string again = out_.new_label();
  out_.line("{} = phi ptr [{}, %{}], [{}, %{}]", entry, first, before, next, again);
  unit_.guard(out_.value("icmp ne ptr {}, null", entry));
  const std::string selector = unit_.load("ptr", unit_.offset(entry, layout::kSelector), "dispatch");
  const std::string found = out_.new_label();
  unit_.branch(out_.value("icmp eq ptr {}, {}", selector, address_of(&resolved)), found, again, 16);
  out_.begin_block(again);
  out_.line("{} = load ptr, ptr {}", next, unit_.offset(entry, layout::kNextDispatch));
  out_.line("br label %{}", search);
  out_.begin_block(found);
  return unit_.load("ptr", unit_.offset(entry, layout::kTarget), "dispatch");
}

Ref Scope::call_known(vm::Method& callee, std::vector<Ref> arguments, bool is_hot) {
  const Kind kind = callee.kind;
  if (kind == Kind::InvokeBasic || kind == Kind::LinkToDirect || kind == Kind::LinkToDispatched) {
    return call_through_handle(callee, std::move(arguments), is_hot);
  }
  if (const std::optional<Ref> result = write_intrinsic(unit_, callee, arguments)) return *result;
  if (callee.holder->is_jdk && is_array_copy(callee)) return call_array_copy(callee, arguments);
  const Body* body = body_to_inline(callee, is_hot);
  if (body == nullptr) return call_out_of_line(address_of(&callee), callee, arguments);

  if (!callee.is_static()) {
    Value receiver = *narrowed(unit_, arguments[0], *callee.holder, false);
    receiver.is_non_null = true;
    arguments[0] = unit_.make(std::move(receiver));
  }
  const State* before = unit_.flow.state;
  const Ref result = Scope(unit_, callee, *body, this, state_during()).run(arguments);
  if (!unit_.is_reachable) return nullptr;
  needs_state_ |= unit_.flow.state != before;
  if (callee.is_constructor() && !method_.is_constructor() && arguments[0]->object == nullptr)
    order_before_publication(unit_);
  return result;
}

// With a constant handle, the lambda forms between a call and its target all fold away.
Ref Scope::call_through_handle(vm::Method& intrinsic, std::vector<Ref> arguments, bool is_hot) {
  const auto method_of = [&](Ref member_name) {
    return unit_.load("ptr", unit_.offset(unit_.use(member_name), layout::kNativeRecord), "metadata");
  };
  if (intrinsic.kind == Kind::InvokeBasic) {
    if (vm::Object* handle = arguments[0]->constant_object(); vm::is_instance(handle, *kForm->holder)) {
      return call_known(vm::method_of_member_name(kFormEntry.get(kForm.get(handle))), std::move(arguments), true);
    }
    const Ref member_name = read_field(unit_, read_field(unit_, arguments[0], *kForm), *kFormEntry);
    return call_out_of_line(method_of(member_name), intrinsic, arguments);
  }
  vm::Object* member_name = arguments.back()->constant_object();
  vm::Method* target = member_name != nullptr ? &vm::method_of_member_name(member_name) : nullptr;
  if (target == nullptr || (target->is_static() && !target->holder->is_initialized())) {
    return call_out_of_line(address_of(&intrinsic), intrinsic, arguments);
  }
  arguments.pop_back();
  if (!target->is_static()) unit_.require_non_null(arguments[0]);
  const Ref result = intrinsic.kind == Kind::LinkToDispatched
                         ? call_dispatched(*target, nullptr, std::move(arguments))
                         : call_known(*target, std::move(arguments), is_hot || method_.is_lambda_form);
  return intrinsic.result != vm::Type::Void ? result : nullptr;
}

// Only a copy that is long, or may fail, needs a frame.
Ref Scope::call_array_copy(vm::Method& callee, std::span<const Ref> in) {
  const std::string copied =
      out_.value("call zeroext i1 {}(ptr {}, i32 {}, ptr {}, i32 {}, i32 {}) nounwind", address_of(&vm::try_copy_array),
                 unit_.use(in[0]), in[1]->text, unit_.use(in[2]), in[3]->text, in[4]->text);
  const Flow before = unit_.flow;
  Ways ways(unit_);
  const std::string failed = unit_.fork(copied, 1000);
  unit_.flow.state = nullptr;
  ways.add(nullptr);
  unit_.resume(failed, before);
  ways.add(call_out_of_line(address_of(&callee), callee, in));
  return ways.join();
}

const Body* Scope::body_to_inline(vm::Method& callee, bool is_hot) {
  if (callee.kind != Kind::Bytecode) return nullptr;
  int depth = 0;
  int visible_depth = 0;
  int recursions = 0;
  size_t slots = callee.frame_slots;
  for (const Scope* scope = this; scope != nullptr; scope = scope->caller_) {
    ++depth;
    visible_depth += scope->method_.is_hidden ? 0 : 1;
    recursions += &scope->method_ == &callee ? 1 : 0;
    slots += scope->method_.frame_slots + 2 * sizeof(vm::Frame) / sizeof(vm::Slot);
  }
  if (depth >= kHardMaxDepth || slots >= vm::kMaxDeoptimizedSlots || out_.lines() > kHardBudget) return nullptr;
  if (has_vm_annotation(callee, callee.info->attributes, "DontInline")) return nullptr;

  const size_t size = callee.info->code->bytecode.size();
  if (!callee.is_lambda_form && !has_vm_annotation(callee, callee.info->attributes, "ForceInline")) {
    const auto compiled = unit_.strategy.compiled_lines->find(&callee);
    const bool is_large = compiled != unit_.strategy.compiled_lines->end() && compiled->second > kLargeCompiledLines;
    const bool has_room = out_.lines() < kBudget && visible_depth < kMaxDepth && !is_large;
    const bool makes_an_exception = callee.is_constructor() && callee.holder->is_subtype_of(*vm::kThrowableClass);
    const size_t largest = is_hot ? kHotSize : kSmallSize;
    if (recursions > 1 || makes_an_exception || size > (has_room ? largest : kTrivialSize)) return nullptr;
  }
  const auto [body, is_new] = unit_.strategy.bodies.try_emplace(&callee);
  if (is_new) body->second = build_body(callee, std::nullopt);
  return body->second.get();
}

Ref Scope::call_out_of_line(const std::string& method, const vm::Method& signature, std::span<const Ref> arguments) {
  // Too little stack, or a request to stop: either way the interpreter makes this call.
  const std::string limit = out_.value("load volatile i64, ptr {}", unit_.offset("%thread", layout::kCompiledLimit));
  unit_.guard(out_.value("icmp uge i64 {}, {}", out_.value("ptrtoint ptr %record to i64"), limit));
  unit_.add_work(kWorkBetweenPolls);  // So a loop with a call, even of arraycopy, polls in each iteration.
  std::string passed;
  for (const Ref argument : arguments) {
    if (argument == nullptr) {
      passed += ", i64 undef";
    } else if (ir::is_floating(argument->type)) {
      passed += ", i64 " + unit_.to_word(argument);
    } else {
      passed += fmt::format(", {} {}", type_name(argument->type), unit_.use(argument));
    }
  }
  fill_record(unit_, site_here());
  const std::string code = unit_.load("ptr", unit_.offset(method, layout::kCompiled), "code", "unordered");
  const std::string outcome =
      out_.value("call %outcome {}(ptr nest {}, ptr %thread, ptr %record{}) nounwind", code, method, passed);
  const State& during = *state_during();
  unit_.flow.state = nullptr;
  const Flow after = unit_.flow;
  const std::string threw = out_.value("icmp ne i64 {}, 0", out_.value("extractvalue %outcome {}, 1", outcome));
  const std::string returned = unit_.fork(threw, 1.0 / 2000);
  propagate_exception(during);

  unit_.resume(returned, after);
  unit_.keep_alive(&during);
  if (signature.result == vm::Type::Void) return nullptr;
  const std::string value =
      unit_.from_word(ir::type_of(signature.result), out_.value("extractvalue %outcome {}, 0", outcome));
  return unit_.typed(value, *signature.holder, classfile::split_method_descriptor(signature.descriptor).result);
}

}  // namespace craton::jit
