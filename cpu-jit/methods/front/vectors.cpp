#include "cpu-jit/methods/front/vectors.hpp"

#include <algorithm>

#include "classfile/bytecode.hpp"
#include "cpu-jit/methods/front/facts.hpp"
#include "maths/functions.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/loader.hpp"

namespace craton::jit {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

constinit const vm::KnownField<vm::Object*> kPayload{"jdk/internal/vm/vector/VectorSupport$VectorPayload", "payload"};

}  // namespace

bool Vectors::are_used_by(const vm::Method& method) {
  if (method.holder->is_jdk) return false;
  return std::ranges::any_of(classfile::decode_all(method.info->code->bytecode), [&](const auto& instruction) {
    using enum classfile::Opcode;
    return (instruction.opcode == Invokevirtual || instruction.opcode == Invokestatic) &&
           owns(method.pool().member(instruction.index).class_name);
  });
}

bool Vectors::are_passed_by(const vm::Method& method) {
  return owns(method.holder->name) || method.descriptor.find("Ljdk/incubator/vector/") != std::string_view::npos;
}

void Vectors::learn_array_types(const vm::Method& callee, std::span<Value> arguments) {
  const std::vector<std::string_view> parameters = classfile::split_method_descriptor(callee.descriptor).parameters;
  for (size_t i = 0, first = callee.is_static() ? 0 : 1; i < parameters.size(); ++i) {
    if (parameters[i].size() == 2)
      arguments[first + i] = narrowed(arguments[first + i], *bound_for(*callee.holder, parameters[i]));
  }
}

const vm::Field& Vectors::payload_field() { return *kPayload; }

vm::Class& Vectors::payload_class(ir::Lanes lanes) {
  return class_of(LinkedWorld().find_class(ir::ClassId::None, std::string{'[', static_cast<char>(lanes.element)}));
}

// The interpreter would only make another such object, so this is no effect.
Value Vectors::box(const ir::Referent& vector) {
  if (code_.flow.state == ir::kNoValue) {
    if (code_.is_final()) box_all();
    return {Type::Ref, code_.thread(), {}, {vector.klass, true, true}};  // This attempt is not the last.
  }
  const ir::Lanes lanes = ir::lanes_of(vector);
  const ValueId array =
      code_.emit_named(Op::Allocate, Type::Ref, {code_.integer(lanes.count)}, symbol_of(payload_class(lanes)));
  out_.store({vector.number, lanes}, array, code_.constant(Type::Long, sizeof(vm::Array)), lanes.element);
  const ValueId object = code_.emit_named(Op::Allocate, Type::Ref, {}, symbol_of(class_of(vector.klass)));
  code_.store(object, symbol_of(*kPayload), array);
  code_.fence(ir::Ordering::Publication);
  return {Type::Ref, object, {}, {vector.klass, true, true}};
}

std::optional<Value> Vectors::unbox(const Value& object, const ir::Referent& model, bool may_guess) {
  if (boxes_all_) return std::nullopt;
  const bool is_certain = object.facts.is_non_null && object.exact_class() == model.klass;
  const bool is_plausible = !code_.fn.constant(object.id) &&
                            (bound_of(object) == nullptr || class_of(model.klass).is_subtype_of(*bound_of(object)));
  if (!is_certain && !(may_guess && may_guess_ && is_plausible && code_.flow.state != ir::kNoValue))
    return std::nullopt;
  const ir::Lanes lanes = ir::lanes_of(model);
  return ir::vector_value(model.klass, lanes, read_lanes(object, model.klass, lanes).id);
}

void Vectors::box_all() {
  boxes_all_ = true;
  code_.retry();
}

ir::ClassId Vectors::class_named_by(const Value& mirror) {
  vm::Object* const known = code_.constant_object(mirror);
  if (!vm::is_instance(known, *vm::kClassClass)) return ir::ClassId::None;
  const vm::Class& klass = vm::Class::of_mirror(known);
  return klass.is_initialized() && klass.is(classfile::kFinal) ? id_of(klass) : ir::ClassId::None;
}

ir::Element Vectors::element_of(const Value& array) {
  const vm::Class* const bound = bound_of(array);
  return bound != nullptr && bound->element_type != ir::Element::Reference ? bound->element_type : ir::Element::Void;
}

ir::Vec Vectors::read_lanes(const Value& object, ir::ClassId klass, ir::Lanes lanes) {
  vm::Object* const known = code_.constant_object(object);
  if (known != nullptr && &known->klass() == &class_of(klass)) {
    const std::byte* const first = static_cast<vm::Array*>(kPayload.get(known))->data<std::byte>();
    return out_.constant(lanes, [&](int lane) {
      const vm::Slot value = vm::load_value(lanes.element, first + ptrdiff_t{lane} * classfile::size_of(lanes.element));
      return ir::truncated(ir::type_of(lanes.element), value.bits);
    });
  }
  Value checked = object.is_real() ? object : code_.primitive(code_.real(object));
  if (!checked.facts.is_non_null || checked.exact_class() != klass)
    checked = heap_.with_exact_class(checked, class_of(klass));
  const ValueId array = code_.load(checked.id, symbol_of(*kPayload));
  return out_.load(lanes, array, code_.constant(Type::Long, sizeof(vm::Array)), lanes.element);
}

Value Vectors::make_vector(ir::ClassId klass, ir::Vec vector) {
  has_any_ = true;
  Value value = ir::vector_value(klass, vector.lanes, vector.id);
  return boxes_all_ ? box(value.cases[0]) : value;
}

std::optional<ValueId> Vectors::call_maths(std::string_view name, ValueId x, ValueId y) {
  const maths::Function* const function = maths::find_function(name);
  return function != nullptr ? std::optional(code_.call_pure(*function, x, y)) : std::nullopt;
}

}  // namespace craton::jit
