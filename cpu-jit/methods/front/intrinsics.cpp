// The intrinsics that need a running VM.

#include "cpu-jit/methods/front/layout.hpp"
#include "cpu-jit/methods/front/translator.hpp"
#include "ir/inlining/atomics.hpp"
#include "maths/functions.hpp"
#include "maths/java_arithmetic.hpp"
#include "vm/heap/heap.hpp"
#include "vm/heap/move_bytes.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/loader/loader.hpp"
#include "vm/natives/stacks/stack_traces.hpp"

namespace craton::jit {
namespace {

using ir::Element;
using ir::Op;
using ir::Ordering;
using ir::Type;
using ir::ValueId;
using Kind = ir::Intrinsic::Kind;

constinit const vm::KnownField<vm::Object*> kReferent{"java/lang/ref/Reference", "referent"};

Ordering ordering_of(std::string_view accessor) {
  if (accessor.ends_with("Volatile")) return Ordering::Volatile;
  if (accessor.ends_with("Acquire")) return Ordering::Acquire;
  if (accessor.ends_with("Release")) return Ordering::Release;
  return accessor.ends_with("Opaque") ? Ordering::Opaque : Ordering::Plain;
}

// As vm::try_copy_array, for arrays that are known to hold the same primitive type.
template <typename T>
bool try_copy_elements(vm::Array* source, int32_t from, vm::Array* target, int32_t to, int32_t count) noexcept {
  constexpr int32_t kMostElements = 1 << 20;
  if (source == nullptr || target == nullptr || (from | to | count) < 0 || count > kMostElements) return false;
  if (count > source->length - from || count > target->length - to) return false;
  vm::move_bytes(target->data<T>() + to, source->data<T>() + from, count * sizeof(T));
  return true;
}

const void* copier_for(const vm::Class* source, const vm::Class* target) {
  if (source == nullptr || source != target || !source->is_array() || !source->component->is_primitive()) {
    return reinterpret_cast<const void*>(&vm::try_copy_array);
  }
  constexpr std::array kByShift{try_copy_elements<uint8_t>, try_copy_elements<uint16_t>, try_copy_elements<uint32_t>,
                                try_copy_elements<uint64_t>};
  return reinterpret_cast<const void*>(kByShift[source->element_shift]);
}

}  // namespace

std::optional<Value> Translator::call_known(vm::Method& callee, Values in) {
  if (code_.boxing != nullptr && callee.holder->loader->is_boot() && Vectors::owns(callee.holder->name))
    return vectors_.expand(*describe(&callee), in);
  const std::optional<ir::Intrinsic> intrinsic =
      callee.holder->loader->is_boot() ? ir::find_intrinsic({0, callee.holder->name, callee.name, callee.descriptor})
                                       : std::nullopt;
  if (!intrinsic) return std::nullopt;
  const auto non_null_result = [&](ValueId id) {
    Value value = code_.typed(id, *callee.holder, callee.descriptor.substr(callee.descriptor.find(')') + 1));
    value.facts.is_non_null = true;
    return value;
  };
  switch (const Kind kind = intrinsic->kind) {
    case Kind::Transcendental:
      return code_.primitive(code_.call_pure(*maths::find_function(callee.name), in.front().id, in.back().id));
    // A program may catch its exception as a matter of course, and the method's own code throws without an exit.
    case Kind::CheckIndex: return strategy_.is_early ? call_intrinsic(*intrinsic, in) : std::nullopt;
    case Kind::ArrayCopy: return copy_array(callee, in);
    case Kind::GetClass:
      if (const vm::Class* known = exact_class_of(in[0])) return code_.object(known->mirror);
      return non_null_result(code_.load(code_.class_of(in[0].id), layout::kMirror));
    case Kind::CurrentThread: return non_null_result(code_.load(code_.thread(), layout::kThreadObject));
    case Kind::CurrentCarrier: return non_null_result(code_.load(code_.thread(), layout::kCarrierObject));
    case Kind::CallerClass: return find_caller_class();
    case Kind::RefersTo: {
      const ValueId referent = code_.real(heap_.get_field(in[0], *describe(&*kReferent)));
      return code_.primitive(code_.to_flag(code_.compare(ir::Condition::Eq, referent, code_.real(in[1]))));
    }
    case Kind::BytesEqual: {
      const ValueId first = code_.real(code_.non_null(in[0]));
      return code_.primitive(
          code_.to_flag(code_.emit(Op::BytesEqual, Type::Bool, {first, code_.real(code_.non_null(in[1]))})));
    }
    case Kind::ReachabilityFence:
      code_.fence(Ordering::Publication);
      code_.emit(Op::KeepAlive, Type::Void, {code_.real(in[0])});
      return Value{};
    // Both exist to tell a compiler something; their bytecode counts calls.
    case Kind::IsCompileConstant:
      return code_.constant_value(Type::Int, in[0].cases.empty() && code_.fn.constant(in[0].id));
    case Kind::ProfileBoolean: return in[0];
    case Kind::LightFence:
    case Kind::FullFence:
      code_.fence(kind == Kind::FullFence ? Ordering::Volatile : Ordering::AcquireRelease);
      return Value{};
    case Kind::IsArray:
    case Kind::IsPrimitive:
    case Kind::IsInterface:
      return code_.constant_object(in[0]) != nullptr ? ask_constant_class(kind, in) : ask_kind_of_class(kind, in[0]);
    case Kind::IsInstance:
    case Kind::Cast:
    case Kind::NewArray: return ask_constant_class(kind, in);
    case Kind::AllocateInstance: return ask_constant_class(kind, in.subspan(1));
    default: return kind >= Kind::Get ? access_unsafely(kind, callee, in.subspan(1)) : call_intrinsic(*intrinsic, in);
  }
}

std::optional<Value> Translator::ask_constant_class(Kind kind, Values in) {
  vm::Object* const mirror = code_.constant_object(in[0]);
  if (!vm::is_instance(mirror, *vm::kClassClass)) return std::nullopt;
  const vm::Class* klass = &vm::Class::of_mirror(mirror);
  switch (kind) {
    case Kind::IsArray: return code_.constant_value(Type::Int, klass->is_array());
    case Kind::IsPrimitive: return code_.constant_value(Type::Int, klass->is_primitive());
    case Kind::IsInterface: return code_.constant_value(Type::Int, klass->is_interface());
    case Kind::IsInstance: return heap_.is_instance(in[1], id_of(*klass));
    case Kind::Cast:
      return klass->is_primitive() ? std::nullopt : std::optional(heap_.check_cast(in[1], id_of(*klass)));
    case Kind::NewArray:
      if (klass->array_class == nullptr) return std::nullopt;
      return heap_.new_array(origin(), world_.array_of(id_of(*klass)), {}, in.subspan(1));
    default: {
      const bool is_plain = klass->is_initialized() && !klass->is_primitive() && !klass->has_finalizer &&
                            !klass->is_array() && !klass->is(classfile::kAbstract) && klass->name != "java/lang/Class";
      return is_plain ? std::optional(heap_.new_object(origin(), id_of(*klass))) : std::nullopt;
    }
  }
}

Value Translator::ask_kind_of_class(Kind kind, const Value& mirror) {
  const ValueId klass = code_.load(code_.real(mirror), layout::kNativeRecord);
  const auto differ = [&](ValueId a, ValueId b) {
    return code_.primitive(code_.to_flag(code_.compare(ir::Condition::Ne, a, b)));
  };
  const auto type = [&](vm::Type value) { return code_.integer(static_cast<int32_t>(value)); };
  if (kind == Kind::IsArray) return differ(code_.load(klass, layout::kElementType), type(vm::Type::Void));
  if (kind == Kind::IsPrimitive) return differ(code_.load(klass, layout::kType), type(vm::Type::Reference));
  const ValueId access = code_.load(klass, layout::kAccess);
  return differ(code_.emit(Op::And, Type::Int, {access, code_.integer(classfile::kInterface)}), code_.integer(0));
}

Value Translator::call_remainder(ValueId x, ValueId y) {
  if (code_.fn.constant(x) && code_.fn.constant(y)) return code_.primitive(code_.emit(Op::Rem, Type::Double, {x, y}));
  return code_.primitive(code_.emit_named(Op::CallPure, Type::Double, {x, y},
                                          {"remainder", reinterpret_cast<const void*>(&maths::floating_remainder)}));
}

// Known if the caller-sensitive method has been inlined into its caller.
std::optional<Value> Translator::find_caller_class() {
  if (!method().is_caller_sensitive) return std::nullopt;
  for (const Activation* each = top_->caller; each != nullptr; each = each->caller) {
    const vm::Method& caller = method_of(each->method);
    if (!vm::jdk::only_relays(caller)) return code_.object(caller.holder->mirror);
  }
  return std::nullopt;
}

// Only a copy that is long, or may fail, needs a frame.
Value Translator::copy_array(vm::Method& callee, Values in) {
  const ValueId copied =
      code_.emit_named(Op::CallNative, Type::Bool, {code_.real(in[0]), in[1].id, code_.real(in[2]), in[3].id, in[4].id},
                       {"try_copy_array", copier_for(bound_of(in[0]), bound_of(in[2]))});
  const auto arm = [&](size_t has_failed) {
    if (has_failed != 0) return call_out_of_line(code_.address(&callee), callee, in);
    code_.note_effect();
    return Value{};
  };
  return code_.choose(2, [&](size_t) { return copied; }, arm, 1000);
}

// `in` is an object, an offset, and then values. The VM builds in exactly the accessors that take no more than that.
std::optional<Value> Translator::access_unsafely(Kind kind, const vm::Method& callee, Values in) {
  const classfile::MethodDescriptor parts = classfile::split_method_descriptor(callee.descriptor);
  const Element element = parts.parameters.size() > 2 ? classfile::type_of(parts.parameters[2]) : callee.result;
  if (element == Element::Boolean || vm::find_builtin(callee) == nullptr) return std::nullopt;
  if (!in[0].cases.empty() && !is_vector(in[0]) && !exact_class_of(in[0])->is_array()) {
    for (const ir::Field& field : heap_.fields_of(in[0].exact_class())) {
      if (field.type() == element && code_.fn.constant(in[1].id) == field_of(field).offset) {
        return ir::access_virtual_field(code_, heap_, origin(), kind, in[0], field, in.subspan(2));
      }
    }
  }

  std::vector<ValueId> operands;
  for (const Value& each : in) operands.push_back(code_.real(each));
  const Ordering ordering = kind == Kind::Get || kind == Kind::Put ? ordering_of(callee.name) : Ordering::Volatile;
  const Op read = ordering <= Ordering::Opaque ? Op::Read : Op::ReadOrdered;
  const Op ops[] = {read, Op::Write, Op::FetchAdd, Op::Exchange, Op::CompareExchange, Op::CompareExchange};
  const Op op = ops[static_cast<size_t>(kind) - static_cast<size_t>(Kind::Get)];
  const ValueId result = code_.emit_named(op, kind == Kind::Put ? Type::Void : ir::type_of(element), operands,
                                          {callee.name, nullptr, 0, element, ordering});
  if (kind != Kind::Get) code_.note_effect();
  if (kind == Kind::Put) return Value{};
  return code_.primitive(
      kind == Kind::CompareAndSet ? code_.to_flag(code_.compare(ir::Condition::Eq, result, operands[2])) : result);
}

}  // namespace craton::jit
