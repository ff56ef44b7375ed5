#include "cpu-jit/methods/front/heap.hpp"

#include <algorithm>

#include "cpu-jit/methods/front/facts.hpp"
#include "cpu-jit/methods/front/layout.hpp"

namespace craton::jit {
namespace {

using ir::Element;
using ir::Op;
using ir::Type;
using ir::ValueId;

constexpr uint32_t kLargestVirtual = 256;  // In bytes.
constexpr ir::Bits kLongestVirtual = 8;
// Each is copied at every branch, and has a phi in every loop.
constexpr size_t kMostVariables = 200;

Value fresh(ValueId id, ir::ClassId klass) { return {Type::Ref, id, {}, {klass, true, true}}; }

ir::Symbol volatile_access(const vm::Field& field) {
  return {"volatile", nullptr, 0, field.type, ir::Ordering::Volatile};
}

}  // namespace

// Nothing if it is still the default value, which may yet change.
std::optional<Value> Heap::settled_value(Element type, const void* address, bool is_final) {
  const ir::Bits bits = ir::truncated(ir::type_of(type), vm::load_value(type, address).bits);
  if (bits == 0 && !is_final) return std::nullopt;
  return code_.constant_value(ir::type_of(type), bits);
}

Value Heap::load(const Value& object, const ir::Field& named) {
  const vm::Field& field = field_of(named);
  vm::Object* holder = code_.constant_object(object);
  // On a path that is never taken, a constant can be of a class that has no such field.
  const bool is_at_hand = field.is_static() || vm::is_instance(holder, *field.holder);
  if (is_at_hand && is_call_site_target(field) && code_.assume(holder)) {
    if (std::optional<Value> target = settled_value(field.type, field.address(holder), false)) return *target;
  }
  if (is_at_hand && is_settled(field)) {
    // The constructor of a constant object may still be running, but a class's initialiser has ended.
    const bool is_final =
        field.is(classfile::kFinal) && (field.is_static() || field.holder->name.starts_with("java/lang/"));
    if (std::optional<Value> value = settled_value(field.type, field.address(holder), is_final)) {
      // Only those of its declared type. A field of another type may hold a user's array.
      if (value->facts.is_non_null && is_stable(field))
        value->facts.stable_dimensions = field.info().descriptor.find_first_not_of('[');
      return *value;
    }
  }
  const ValueId base = field.is_static() ? code_.address(field.static_address) : object.id;
  const ir::Symbol symbol = symbol_of(field);
  const ValueId value =
      field.is(classfile::kVolatile)
          ? code_.emit_named(Op::ReadOrdered, ir::type_of(field.type),
                             {base, code_.constant(Type::Long, symbol.offset)}, volatile_access(field))
          : code_.load(base, symbol);
  return code_.typed(value, *field.holder, field.descriptor);
}

void Heap::store(const ir::Origin& /*origin*/, const Value& object, const ir::Field& named, const Value& value) {
  const vm::Field& field = field_of(named);
  const ValueId base = field.is_static() ? code_.address(field.static_address) : object.id;
  const ValueId stored = code_.real(field.type == Element::Boolean ? code_.narrowed(value, field.type) : value);
  const ir::Symbol symbol = symbol_of(field);
  if (field.is(classfile::kVolatile)) {
    code_.emit_named(Op::Write, Type::Void, {base, code_.constant(Type::Long, symbol.offset), stored},
                     volatile_access(field));
  } else {
    code_.store(base, symbol, stored);
  }
  code_.note_effect();
}

bool Heap::may_be_virtual(ir::ClassId klass) {
  return makes_virtual_objects && class_of(klass).instance_size <= kLargestVirtual &&
         code_.flow.variables.size() < kMostVariables;
}

Value Heap::allocate(ir::ClassId klass) {
  // An exit would allocate again, and the first object would be finalised without ever having been constructed.
  if (class_of(klass).has_finalizer) code_.deoptimize();
  return fresh(code_.emit_named(Op::Allocate, Type::Ref, {}, jit::symbol_of(class_of(klass))), klass);
}

Value Heap::new_array(const ir::Origin& origin, ir::ClassId klass, std::string_view /*descriptor*/,
                      std::span<const Value> lengths) {
  if (klass == ir::ClassId::None) code_.deoptimize();
  const ir::Bits length = lengths.size() == 1 ? code_.fn.constant(lengths[0].id).value_or(-1) : -1;
  if (makes_virtual_arrays && length >= 0 && length <= kLongestVirtual && may_be_virtual(klass)) {
    const ir::SiteId site = begin_object(origin);
    const std::vector<Element> parts(length, class_of(klass).element_type);
    if (!code_.escapes(site)) return new_local(site, klass, parts);
  }
  std::vector<ValueId> ids(lengths.size());
  std::ranges::transform(lengths, ids.begin(), &Value::id);
  return fresh(code_.emit_named(Op::Allocate, Type::Ref, std::move(ids), jit::symbol_of(class_of(klass))), klass);
}

// Null unless the array is virtual, and the index a constant within it. On a path that is never taken, a method handle
// may pass any object for an array.
Value* Heap::virtual_element(const Value& array, ValueId index, Element element) {
  if (array.is_real() || ir::type_of(exact_class_of(array)->element_type) != ir::type_of(element)) return nullptr;
  const ir::SiteId site = array.cases[0].id;
  const ir::Bits position = code_.fn.constant(index).value_or(-1);
  return position >= 0 && position < sites_[site].parts ? &variable(site, position) : nullptr;
}

Value Heap::length_of(const Value& array) {
  if (!array.is_real() && exact_class_of(array)->is_array())
    return code_.constant_value(Type::Int, sites_[array.cases[0].id].parts);
  if (const vm::Object* known = code_.constant_object(array); known != nullptr && known->klass().is_array()) {
    return code_.constant_value(Type::Int, static_cast<const vm::Array*>(known)->length);
  }
  const ValueId id = code_.real(array);
  const ir::Inst& made = code_.fn[id];
  const bool is_new = made.op == Op::Allocate && !made.operands.empty();
  return code_.primitive(is_new ? made.operands[0] : code_.emit(Op::Length, Type::Int, {id}));
}

Value Heap::get_element(const Value& array, ValueId index, Element element, bool /*in_jdk*/) {
  if (const Value* held = virtual_element(array, index, element)) return *held;
  auto* known = static_cast<vm::Array*>(code_.constant_object(array));
  const ir::Bits position = code_.fn.constant(index).value_or(-1);
  if (known != nullptr && array.facts.stable_dimensions > 0 && known->klass().element_type == element &&
      position >= 0 && position < known->length) {
    const std::byte* address = known->data<std::byte>() + position * classfile::size_of(element);
    if (std::optional<Value> value = settled_value(element, address, false)) {
      value->facts.stable_dimensions = array.facts.stable_dimensions - 1;
      return *value;
    }
  }
  const Value value = code_.primitive(
      code_.emit(Op::Load, ir::type_of(element), {code_.real(array), index}, static_cast<int64_t>(element)));
  const vm::Class* bound = element == Element::Reference ? bound_of(array) : nullptr;
  return bound != nullptr && bound->component != nullptr ? narrowed(value, *bound->component) : value;
}

void Heap::store_element(const Value& array, ValueId index, Element element, ValueId value) {
  if (Value* held = virtual_element(array, index, element)) {
    *held = code_.narrowed(code_.primitive(value), exact_class_of(array)->element_type);
    return;
  }
  code_.emit(Op::Store, Type::Void, {code_.real(array), index, value}, static_cast<int64_t>(element));
  code_.note_effect();
}

void Heap::put_element(const ir::Origin& /*origin*/, const Value& array, ValueId index, Element element,
                       const Value& value) {
  const vm::Class* known = exact_class_of(array);
  if (Value* held = element == Element::Reference ? virtual_element(array, index, element) : nullptr) {
    if (value.is_real()) {
      code_.require(ask_class(value, *known->component, true));
    } else if (!exact_class_of(value)->is_subtype_of(*known->component)) {
      code_.deoptimize();
    }
    if (code_.escapes(array.cases[0].id)) code_.real(value);
    *held = value;
    return;
  }
  ValueId stored = code_.real(value);
  if (element == Element::Byte) {
    const ValueId type = known != nullptr ? code_.integer(static_cast<int32_t>(known->element_type))
                                          : code_.load(code_.class_of(array.id), layout::kElementType);
    const ValueId is_boolean =
        code_.compare(ir::Condition::Eq, type, code_.integer(static_cast<int32_t>(Element::Boolean)));
    const ValueId mask = code_.emit(Op::Select, Type::Int, {is_boolean, code_.integer(1), code_.integer(-1)});
    stored = code_.emit(Op::And, Type::Int, {stored, mask});
  } else if (known != nullptr && known->is_array() && value.is_real()) {
    code_.require(ask_class(value, *known->component, true));
  } else if (code_.fn.constant(stored) != 0) {
    code_.require(code_.emit(Op::CanStore, Type::Bool, {code_.real(array), stored}));
  }
  store_element(array, index, element, stored);
}

ValueId Heap::ask_class(const Value& object, const vm::Class& klass, bool if_null) {
  const ValueId for_null = code_.constant(Type::Bool, if_null ? 1 : 0);
  const vm::Class* bound = bound_of(object);
  const bool is_object = klass.super == nullptr && !klass.is_primitive();
  const bool fits = is_object || (bound != nullptr && bound->is_subtype_of(klass));
  if (!fits && !object.facts.is_exact && code_.fn.constant(object.id) != 0) {
    return code_.emit_named(Op::IsInstance, Type::Bool, {object.id, for_null}, jit::symbol_of(klass));
  }
  if (fits == if_null) return for_null;
  return code_.emit(Op::Select, Type::Bool,
                    {code_.is_null(object), for_null, code_.constant(Type::Bool, fits ? 1 : 0)});
}

Value Heap::test_class(const Value& reference, ir::ClassId klass) {
  return code_.primitive(code_.to_flag(ask_class(reference, class_of(klass), false)));
}

std::optional<Value> Heap::cast(const Value& reference, ir::ClassId klass) {
  if (!reference.is_real()) return std::nullopt;
  const ValueId passes = ask_class(reference, class_of(klass), true);
  if (code_.fn.constant(passes) == 0) code_.deoptimize();
  if (code_.fn.constant(passes)) return reference;
  Value result = narrowed(reference, class_of(klass));
  result.id = code_.emit_named(Op::Cast, Type::Ref, {reference.id, passes}, jit::symbol_of(class_of(klass)));
  result.facts.is_non_null = false;  // That may hold only here, and the cast may be hoisted.
  return result;
}

ValueId Heap::has_class(const Value& object, const vm::Class& klass) {
  return code_.compare(ir::Condition::Eq, code_.class_of(object.id), code_.address(&klass));
}

Value Heap::with_exact_class(const Value& object, const vm::Class& klass) {
  return fresh(code_.emit_named(Op::Cast, Type::Ref, {object.id, has_class(object, klass)}, jit::symbol_of(klass)),
               id_of(klass));
}

void Heap::use_real_monitor(Op op, const Value& object) {
  code_.emit(op, Type::Void, {code_.real(object)});
  code_.note_effect();
}

}  // namespace craton::jit
