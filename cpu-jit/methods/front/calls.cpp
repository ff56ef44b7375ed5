// Finds the targets of each call, and decides which to inline.

#include <algorithm>

#include "cpu-jit/methods/front/facts.hpp"
#include "cpu-jit/methods/front/layout.hpp"
#include "cpu-jit/methods/front/translator.hpp"
#include "ir/build/builder.hpp"
#include "vm/interpreter/linker.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::jit {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;
using Kind = vm::Method::Kind;

// Sizes of callees are in bytes of bytecode, and budgets in instructions of the IR.
struct InliningLimits {
  size_t hot_size;
  size_t budget;
  size_t frequent_budget;  // For small callees on the usual path, which may come after the budget is spent.
  int recursions;          // Of a short method. A longer one is inlined into itself once.
};
constexpr InliningLimits kLimitsOfTier[] = {{100, 700, 0, 1}, {325, 1500, 3000, 2}};
constexpr size_t kShortRecursion = 70;
constexpr size_t kSmallSize = 35;
constexpr size_t kTrivialSize = 12;
constexpr size_t kHardBudget = 4800;
constexpr size_t kHardBudgetWithVectors = 16'000;
constexpr size_t kLargestPassingVectors = 650;
constexpr int kMaxDepth = 12;
constexpr int kHardMaxDepth = 40;
// A call is hot if it has been made this often, or for a good share of the ticks that the interpreter has had.
constexpr uint32_t kHotCalls = 200;
constexpr uint32_t kTicksPerHotCall = 16;
// In calls for each call of the root. A call in a loop counts for no more than a few.
constexpr double kFrequent = 0.5;
constexpr double kMostPerEntry = 4;

constinit const vm::KnownField<vm::Object*> kForm{"java/lang/invoke/MethodHandle", "form"};
constinit const vm::KnownField<vm::Object*> kFormEntry{"java/lang/invoke/LambdaForm", "vmentry"};
constinit const vm::KnownField<vm::Object*> kParentLoader{"java/lang/ClassLoader", "parent"};

// Reflection gives each accessor that it generates a loader of its own, below that of the class that it reaches.
bool is_accessor_of_permanent_class(const vm::Class& klass) {
  if (!klass.skips_checks || klass.loader->is_unloaded()) return false;
  return vm::Loader::of(kParentLoader.get(klass.mortal_loader)).mortal_object() == nullptr;
}

const InliningLimits& limits_of(const Strategy& strategy) { return kLimitsOfTier[static_cast<size_t>(strategy.tier)]; }

// Null for a call that a handle makes.
const vm::CallProfile* profile_of(const vm::Insn& call) {
  const vm::Op op = op_of(call);
  return op == vm::Op::InvokeVirtual || op == vm::Op::InvokeInterface ? call.constant.as<vm::CallProfile*>() : nullptr;
}

[[gnu::no_sanitize("thread")]] uint32_t count_calls(const vm::Insn& call) {
  const vm::CallProfile* profile = profile_of(call);
  return profile != nullptr ? profile->counts[0] + profile->counts[1] + profile->others : call.c;
}

size_t count_slots(std::span<const Value> values) {
  return values.size() + std::ranges::count_if(values, [](const Value& value) { return ir::is_wide(value.type); });
}

}  // namespace

Value Translator::invoke(const ir::Inst& inst, Values operands) {
  std::vector<Value> arguments(operands.begin(), operands.end());
  const vm::Insn& linked = insn();
  switch (op_of(linked)) {
    case vm::Op::InvokeDirect: arguments[0] = code_.non_null(arguments[0]); [[fallthrough]];
    case vm::Op::Link:  // A static call that is_linked has let through.
    case vm::Op::InvokeStatic: return call(*linked.constant.as<vm::Method*>(), arguments);
    case vm::Op::InvokeVirtual:
    case vm::Op::InvokeInterface: return call_dispatched(*profile_here()->resolved, arguments);
    case vm::Op::InvokeAdapter: {
      const vm::CallAdapter& adapter = *linked.constant.as<vm::CallAdapter*>();
      if (adapter.has_receiver) arguments[0] = code_.non_null(arguments[0]);
      if (count_slots(arguments) < adapter.method->argument_slots) arguments.push_back(code_.object(adapter.appendix));
      const Value result = call(*adapter.method, arguments);
      return inst.type != Type::Void ? result : Value{};
    }
    default: {
      // The interpreter has replaced a call of a getter with its read. After invokespecial, an override may be that.
      const vm::Method& getter = method_of(*world_.resolve_method(top_->method, inst.pool_index()));
      const vm::Field* field = vm::field_returned_by(getter.current());
      if (field == nullptr || field->offset != linked.constant.as<int64_t>()) code_.deoptimize();
      if (!assume_code_of(getter)) return call(getter.declared(), std::array{code_.non_null(arguments[0])});
      return heap_.get_field(arguments[0], *describe(field));
    }
  }
}

const vm::CallProfile* Translator::profile_here() const { return profile_of(insn()); }

// Counts stop at a ceiling, and those of a rare path grow while it deoptimises, so this is only a rough guide.
[[gnu::no_sanitize("thread")]] bool Translator::is_frequent() const {
  double product = 1;
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const vm::Method& caller = method_of(each->method);
    const vm::Translation& profiled = *caller.translation;
    const vm::Insn& call = profiled.insn_for(each->inst().position.bci);
    if (caller.is_lambda_form || op_of(call) == vm::Op::InvokeAdapter) continue;
    const uint32_t calls = count_calls(call);
    const double share = static_cast<double>(calls) / std::max(profiled.entry_points[0]->ticks, 1U);
    product *= std::min(calls >= vm::kMaxCallCount ? std::max(share, 1.0) : share, kMostPerEntry);
  }
  return product >= kFrequent;
}

[[gnu::no_sanitize("thread")]] bool Translator::is_hot() const {
  if (method().is_lambda_form || op_of(insn()) == vm::Op::InvokeAdapter) return true;
  return count_calls(insn()) >=
         std::clamp(translation().entry_points[0]->ticks / kTicksPerHotCall, kHotCalls / 8, kHotCalls);
}

Value Translator::call_dispatched(vm::Method& resolved, Values unchecked) {
  std::vector<Value> arguments(unchecked.begin(), unchecked.end());
  arguments[0] = code_.non_null(arguments[0]);
  vm::Class* const bound = bound_of(arguments[0]);
  if (resolved.vtable_index >= 0 && exact_class_of(arguments[0]) == nullptr) {
    vm::Method* const inherited = bound != nullptr ? known_target(*bound, resolved) : nullptr;
    vm::Method& target = inherited != nullptr ? *inherited : resolved;
    if (is_only_target(target)) return call(target, arguments);
  }
  if (std::optional<Value> result = call_inherited(resolved, arguments)) return *std::move(result);
  return call_virtual(*describe(&resolved), arguments);
}

// Whether every subclass of its holder has this very method. The code may come to depend on that.
bool Translator::is_only_target(const vm::Method& target) {
  if (target.is(classfile::kAbstract) || target.holder->is_interface()) return false;
  if (target.is(classfile::kFinal) || target.holder->is(classfile::kFinal)) return true;
  return !target.is_overridden && code_.assume(&target) && !target.is_overridden;
}

// Where the receivers are of many classes but seem to share one method, a test for its holder covers them all.
[[gnu::no_sanitize("thread")]] std::optional<Value> Translator::call_inherited(vm::Method& resolved, Values arguments) {
  if (exact_class_of(arguments[0]) != nullptr || profile_here() == nullptr) return std::nullopt;
  const vm::CallProfile profile = *profile_here();
  if (profile.others == 0 || profile.classes[0] == 0 || profile.classes[1] == 0) return std::nullopt;
  const auto target_for = [&](uintptr_t klass) { return known_target(*reinterpret_cast<vm::Class*>(klass), resolved); };
  vm::Method* const target = target_for(profile.classes[0]);
  if (target == nullptr || target != target_for(profile.classes[1])) return std::nullopt;
  vm::Class& holder = *target->holder;
  if (!holder.is_subtype_of(*resolved.holder) || !may_depend_on(holder) || !is_only_target(*target))
    return std::nullopt;

  const ValueId inherits =
      code_.compare(ir::Condition::Ne, heap_.is_instance(arguments[0], id_of(holder)).id, code_.integer(0));
  const auto arm = [&](size_t is_other) {
    if (is_other != 0) return call_unselected(*describe(&resolved), arguments);
    std::vector<Value> passed(arguments.begin(), arguments.end());
    passed[0] = code_.non_null(heap_.check_cast(passed[0], id_of(holder)));
    return call(*target, passed);
  };
  return code_.choose(2, [&](size_t) { return inherits; }, arm, 3);
}

// Code keeps what it has inlined alive, so code that is never unloaded leaves out the classes of loaders that could be.
bool Translator::may_depend_on(const vm::Class& klass) {
  if (klass.mortal_loader == nullptr) return true;
  if (klass.loader->is_unloaded()) return false;
  const bool is_mortal_itself = strategy_.point().method->holder->loader->mortal_object() != nullptr;
  if (klass.loader->mortal_object() != nullptr && !is_mortal_itself && !is_accessor_of_permanent_class(klass)) {
    return false;
  }
  code_.constants.push_back(klass.mortal_loader);
  return true;
}

[[gnu::no_sanitize("thread")]] Value Translator::for_each_receiver(const Value& receiver, const ir::Method& resolved,
                                                                   const std::function<Value(const Value&)>& arm) {
  if (exact_class_of(receiver) != nullptr || profile_here() == nullptr) return arm(receiver);
  const vm::CallProfile profile = *profile_here();
  const vm::Class* const bound = bound_of(receiver);
  const size_t commoner = profile.counts[1] > profile.counts[0] ? 1 : 0;
  bool covers_all = strategy_.prunes && profile.others == 0;
  std::vector<const vm::Class*> classes;
  for (const size_t i : {commoner, 1 - commoner}) {
    if (profile.classes[i] == 0) continue;
    auto& klass = *reinterpret_cast<vm::Class*>(uintptr_t{profile.classes[i]});
    // The profile may come from other callers. Among many classes, a count stays high only for a good share.
    const bool is_likely = may_depend_on(klass) && (bound == nullptr || klass.is_subtype_of(*bound)) &&
                           world_.select(id_of(klass), resolved) &&
                           (profile.others == 0 || profile.counts[i] >= kHotCalls / 2);
    if (is_likely) classes.push_back(&klass);
    covers_all &= is_likely;
  }
  if (covers_all && classes.empty()) code_.deoptimize();
  return code_.choose(
      classes.size() + (covers_all ? 0 : 1), [&](size_t i) { return heap_.has_class(receiver, *classes[i]); },
      [&](size_t i) { return arm(i < classes.size() ? heap_.with_exact_class(receiver, *classes[i]) : receiver); }, 3);
}

Value Translator::call_unselected(const ir::Method& named, Values arguments) {
  vm::Method& resolved = method_of(named);
  ValueId target = code_.address(&resolved);
  if (resolved.vtable_index >= 0) {
    const ValueId table = code_.load(code_.class_of(code_.real(arguments[0])), layout::kVtable);
    target = code_.load(table, {"entry", nullptr, int64_t{resolved.vtable_index} * 8, ir::Element::Reference});
  } else if (resolved.holder->is_interface()) {
    target = code_.emit_named(Op::Dispatch, Type::Ref, {code_.class_of(code_.real(arguments[0]))},
                              {resolved.name, &resolved});
  }
  return call_leaf_or_override(target, resolved, arguments);
}

// Whether its present code may be copied. No agent can redefine a hidden class.
bool Translator::assume_code_of(const vm::Method& declared) {
  return declared.holder->is_hidden || code_.assume(&declared.replacement);
}

Value Translator::call(vm::Method& declared, Values arguments) {
  const Kind kind = declared.kind;
  if (kind == Kind::InvokeBasic || kind == Kind::LinkToDirect || kind == Kind::LinkToDispatched) {
    return call_through_handle(declared, arguments);
  }
  vm::Method& callee = declared.current();
  if (!callee.is_replacement()) {
    if (std::optional<Value> result = call_known(callee, arguments)) return *std::move(result);
    if (std::optional<Value> result = call_leaf(callee, arguments)) return *std::move(result);
  }
  const ir::Body* body = body_to_inline(callee, arguments);
  if (body == nullptr || !assume_code_of(declared))
    return call_out_of_line(code_.address(&declared), callee, arguments);
  std::vector<Value> passed(arguments.begin(), arguments.end());
  if (!callee.is_static()) passed[0] = narrowed(passed[0], *callee.holder);
  if (code_.boxing != nullptr && Vectors::owns(callee.holder->name)) Vectors::learn_array_types(callee, passed);
  const ValueId before = code_.flow.state;
  Value result = inline_call(*describe(&callee), *body, passed);
  // A state within the callee would keep its values alive.
  if (code_.flow.state != before) code_.note_effect();
  if (callee.is_constructor() && !method().is_constructor() && passed[0].is_real())
    code_.fence(ir::Ordering::Publication);
  return result;
}

// With a constant handle, the lambda forms between a call and its target all fold away.
Value Translator::call_through_handle(vm::Method& intrinsic, Values arguments) {
  if (intrinsic.kind == Kind::InvokeBasic) {
    if (vm::Object* handle = code_.constant_object(arguments[0]); vm::is_instance(handle, *kForm->holder)) {
      // The handle may get another form, and this one's class would then die.
      vm::Object* const entry = code_.constants.emplace_back(kFormEntry.get(kForm.get(handle)));
      return call(vm::method_of_member_name(entry), arguments);
    }
    const Value member_name =
        heap_.get_field(heap_.get_field(arguments[0], *describe(&*kForm)), *describe(&*kFormEntry));
    return call_out_of_line(code_.load(code_.real(member_name), layout::kNativeRecord), intrinsic, arguments);
  }
  vm::Object* member_name = code_.constant_object(arguments.back());
  if (member_name == nullptr) return call_unknown_member(intrinsic, arguments);
  vm::Method* target = &vm::method_of_member_name(member_name);
  if (target->is_static() && !target->holder->is_initialized()) {
    return call_out_of_line(code_.address(&intrinsic), intrinsic, arguments);
  }
  // No verifier vouches for these types, so nothing that relies on them may move ahead of the handle's own tests.
  std::vector<Value> passed(arguments.begin(), arguments.end() - 1);
  for (Value& argument : passed) {
    if (!argument.is_real() || argument.facts.is_exact || code_.fn.constant(argument.id)) continue;
    argument.id =
        code_.emit_named(Op::Cast, Type::Ref, {argument.id, code_.constant(Type::Bool, 1)}, {target->name, target});
    argument.facts.is_non_null = false;
  }
  if (!target->is_static()) passed[0] = code_.non_null(passed[0]);
  const bool dispatches = intrinsic.kind == Kind::LinkToDispatched && describe(target);
  const Value result = dispatches ? call_dispatched(*target, passed) : call(*target, passed);
  return intrinsic.result != vm::Type::Void ? result : Value{};
}

// Finds the target as the intrinsic would, which spares a way through the interpreter. The target ignores the last
// argument, and a handle has had its class initialised.
Value Translator::call_unknown_member(vm::Method& intrinsic, Values arguments) {
  ValueId target = code_.load(code_.real(arguments.back()), layout::kNativeRecord);
  if (intrinsic.name == "linkToStatic") return call_out_of_line(target, intrinsic, arguments);
  const ValueId receiver = code_.real(code_.non_null(arguments[0]));
  if (intrinsic.kind == Kind::LinkToDispatched) {
    const ValueId known = code_.emit_named(Op::CallNative, Type::Ref, {code_.class_of(receiver), target},
                                           {"known_target", reinterpret_cast<const void*>(&known_target)});
    const ValueId is_known = code_.compare(ir::Condition::Ne, known, code_.address(nullptr));
    target = code_.emit(Op::Select, Type::Ref, {is_known, known, code_.address(&intrinsic)});
  }
  return call_out_of_line(target, intrinsic, arguments);
}

bool Translator::is_worth_inlining(const vm::Method& callee, Values arguments) const {
  const InliningLimits& limits = limits_of(strategy_);
  const auto is_virtual = [](const Value& value) { return !value.cases.empty(); };
  const bool may_spare_objects = strategy_.tier == Tier::Llvm && std::ranges::any_of(arguments, is_virtual);
  if (callee.translation.load()->entry_points[0]->has_large_code && !may_spare_objects) return false;
  const size_t size = callee.info->code->bytecode.size();
  if (code_.useful_size() >= limits.budget)
    return size <= kSmallSize && code_.useful_size() < limits.frequent_budget && is_frequent();
  // However rare the call, making it would put the object into the heap for all its life.
  const bool constructs_virtual = callee.is_constructor() && is_virtual(arguments[0]);
  return size <= (is_hot() || constructs_virtual ? limits.hot_size : kSmallSize);
}

const ir::Body* Translator::body_to_inline(vm::Method& callee, Values arguments) {
  if (callee.kind != Kind::Bytecode || must_be_interpreted(callee)) return nullptr;
  int depth = 0;
  int visible_depth = 0;
  int recursions = 0;
  size_t slots = callee.frame_slots;
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const vm::Method& caller = method_of(each->method);
    ++depth;
    visible_depth += caller.is_hidden ? 0 : 1;
    recursions += &caller == &callee ? 1 : 0;
    slots += caller.frame_slots + 2 * sizeof(vm::Frame) / sizeof(vm::Slot);
  }
  // A vector that passes through a call has to be allocated.
  const bool passes_vectors = code_.boxing != nullptr && Vectors::are_passed_by(callee);
  const size_t budget = passes_vectors || vectors_.has_any() ? kHardBudgetWithVectors : kHardBudget;
  if (depth >= kHardMaxDepth || slots >= vm::kMaxDeoptimizedSlots || code_.useful_size() > budget) return nullptr;
  if (has_vm_annotation(callee, "DontInline")) return nullptr;

  const size_t size = callee.info->code->bytecode.size();
  if (!callee.is_lambda_form && !has_vm_annotation(callee, "ForceInline")) {
    const bool makes_an_exception = callee.is_constructor() && callee.holder->is_subtype_of(*vm::kThrowableClass);
    if (recursions > (size <= kShortRecursion ? limits_of(strategy_).recursions : 1) || makes_an_exception)
      return nullptr;
    const size_t always = passes_vectors ? kLargestPassingVectors : kTrivialSize;
    if (size > always && (visible_depth >= kMaxDepth || !is_worth_inlining(callee, arguments))) return nullptr;
  }
  const auto [body, is_new] = bodies_.try_emplace(&callee);
  if (is_new) {
    Result<ir::Function> fn = ir::build_resumable_function(callee.file(), *callee.info);
    if (fn) body->second = std::make_unique<ir::Body>(*std::move(fn));
  }
  // The API's loops take one lane at a time, from objects. They are long, and would gain little here.
  const bool goes_by_lanes = body->second != nullptr && !body->second->loops.all().empty() &&
                             Vectors::owns(callee.holder->name) &&
                             !Vectors::owns(strategy_.point().method->holder->name);
  return goes_by_lanes ? nullptr : body->second.get();
}

Value Translator::call_out_of_line(ValueId method, const vm::Method& signature, Values arguments) {
  // Too little stack, or a request to stop: either way the interpreter makes this call.
  code_.emit(Op::CheckStack, Type::Void, {});
  std::vector<ValueId> operands = {method};
  for (const Value& argument : arguments) operands.push_back(code_.real(argument));
  const ValueId result = code_.emit(Op::Call, ir::type_of(signature.result), std::move(operands));
  code_.note_effect();
  const State during = keeps_arrays_alive() || may_handle_exceptions() ? state_during() : State{ir::kNoValue, {}};
  ir::Flow returned = code_.branch(code_.emit(Op::Threw, Type::Bool, {result}), 1.0 / 2000);
  propagate_exception(during.id);

  code_.flow = std::move(returned);
  keep_alive(during);
  if (signature.result == vm::Type::Void) return {};
  return code_.typed(result, *signature.holder, classfile::split_method_descriptor(signature.descriptor).result);
}

}  // namespace craton::jit
