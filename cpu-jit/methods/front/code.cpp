#include "cpu-jit/methods/front/code.hpp"

#include "cpu-jit/methods/front/facts.hpp"
#include "cpu-jit/methods/front/validity.hpp"

namespace craton::jit {

using ir::Op;
using ir::Type;
using ir::ValueId;

void Code::deoptimize() {
  leave_through(flow.state);
  throw ir::DeadEnd{};
}

void Code::leave_through(ValueId state) {
  flow.state = state;
  emit(Op::Deoptimize, Type::Void, {});
}

void Code::leave_unless(ValueId condition, bool holds, ValueId state) {
  ir::Flow onward = branch(condition, holds ? kAlmostAlways : 1 / kAlmostAlways);
  if (holds) std::swap(onward, flow);
  leave_through(state);
  flow = std::move(onward);
}

bool Code::assume(const void* fact) {
  if (!strategy_.assume(fact)) return false;
  const size_t before = size();
  emit(Op::Require, Type::Void, {load(address(&strategy_.code.is_valid), kIsValid)});
  size_of_validity_checks += size() - before;
  return true;
}

Value Code::constant_value(Type type, ir::Bits bits) {
  Value value = primitive(constant(type, bits));
  if (vm::Object* object = constant_object(value))
    value.facts = {id_of(constants.emplace_back(object)->klass()), true, true};
  return value;
}

vm::Object* Code::constant_object(const Value& value) const {
  return value.is_real() ? reinterpret_cast<vm::Object*>(fn.constant(value.id).value_or(0)) : nullptr;
}

Value Code::typed(ValueId id, const vm::Class& from, std::string_view descriptor) const {
  vm::Class* bound = bound_for(from, descriptor);
  return bound != nullptr ? jit::narrowed(primitive(id), *bound) : primitive(id);
}

ValueId Code::load(ValueId base, const ir::Symbol& field) {
  return emit_named(Op::LoadField, ir::type_of(field.element), {base}, field);
}

void Code::store(ValueId base, const ir::Symbol& field, ValueId value) {
  emit_named(Op::StoreField, Type::Void, {base, value}, field);
}

void Code::fence(ir::Ordering ordering) {
  emit_named(Op::Fence, Type::Void, {}, {.name = "order", .ordering = ordering});
}

ValueId Code::call_pure(const maths::Function& function, ValueId x, ValueId y) {
  const std::optional<ir::Bits> bits[] = {fn.constant(x), fn.constant(y)};
  if (bits[0] && bits[1])
    return constant(Type::Double, ir::bits_of(function.fastest(ir::as_double(*bits[0]), ir::as_double(*bits[1]))));
  return emit_named(Op::CallPure, Type::Double, {x, y},
                    {function.name, reinterpret_cast<const void*>(function.fastest)});
}

Value narrowed(Value reference, vm::Class& klass) {
  const vm::Class* bound = bound_of(reference);
  if (reference.exact_class() != ir::ClassId::None || (bound != nullptr && bound->is_subtype_of(klass)) ||
      klass.bottom_class().is_interface()) {
    return reference;
  }
  reference.facts.bound = id_of(klass);
  reference.facts.is_exact = has_no_subtypes(klass);
  return reference;
}

}  // namespace craton::jit
