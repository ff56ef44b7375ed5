#include "embed/values.hpp"

#include <fmt/core.h>

#include "classfile/modified_utf8.hpp"
#include "embed/host_call.hpp"
#include "vm/jdk/boxes.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/calls.hpp"

namespace craton::embed {
namespace {

using classfile::widens;
using vm::Slot;
using vm::Type;

Type type_of(const Value& value) { return static_cast<Type>(value.type); }

Slot widen(const Value& value, Type type) {
  if (type_of(value) == Type::Double) return Slot::of(value.real);
  if (type_of(value) == Type::Float)
    return type == Type::Float ? Slot::of(value.single) : Slot::of(double{value.single});
  switch (type) {
    case Type::Long: return Slot::of(value.integer);
    case Type::Float: return Slot::of(static_cast<float>(value.integer));
    case Type::Double: return Slot::of(static_cast<double>(value.integer));
    default: return Slot::of(static_cast<int32_t>(value.integer));
  }
}

vm::Object* box(vm::Thread& thread, const Value& value) {
  return vm::box(thread, type_of(value), widen(value, type_of(value)));
}

[[noreturn]] void throw_mismatch(const Value& value, const vm::Class& type) {
  throw cratonvm::Error(fmt::format("expected {}, but got {}", name_of(type), type_name_of(value)));
}

}  // namespace

Conversion conversion_of(vm::Thread& thread, const Value& value, vm::Class& type) {
  const auto allow = [](bool is_possible, Conversion how) { return is_possible ? how : Conversion::Impossible; };
  if (type_of(value) == Type::Void) return Conversion::Impossible;
  if (type_of(value) != Type::Reference) {
    if (type.is_primitive()) return allow(widens(type_of(value), type.type), Conversion::Widening);
    return allow(vm::is_instance(box(thread, value), type), Conversion::Boxing);
  }
  vm::Object* object = Access::object_of(value.object);
  if (type.is_primitive()) {
    return allow(object != nullptr && widens(vm::boxed_type(object), type.type), Conversion::Boxing);
  }
  return allow(object == nullptr || vm::is_instance(object, type), Conversion::Widening);
}

bool is_subtype(const vm::Class& narrow, const vm::Class& wide) {
  return narrow.is_primitive() || wide.is_primitive() ? widens(narrow.type, wide.type) : narrow.is_subtype_of(wide);
}

Slot to_slot(vm::Thread& thread, const Value& value, vm::Class& type) {
  if (type.is_primitive() && type_of(value) == type.type) return widen(value, type.type);
  if (conversion_of(thread, value, type) == Conversion::Impossible) throw_mismatch(value, type);
  if (type_of(value) != Type::Reference) {
    return type.is_primitive() ? widen(value, type.type) : Slot::of(box(thread, value));
  }
  vm::Object* object = Access::object_of(value.object);
  return type.is_primitive() ? widen(to_value(vm::boxed_type(object), vm::unbox(object)), type.type) : Slot::of(object);
}

Value to_value(Type type, Slot slot) {
  Value value{.type = static_cast<char>(type)};
  switch (type) {
    case Type::Void: break;
    case Type::Reference: value.object = Access::handle_of(slot.as<vm::Object*>()); break;
    case Type::Long: value.integer = slot.as<int64_t>(); break;
    case Type::Float: value.single = slot.as<float>(); break;
    case Type::Double: value.real = slot.as<double>(); break;
    default: value.integer = slot.as<int32_t>();
  }
  return value;
}

vm::Object* instance_of(const cratonvm::Object& handle, vm::Class& type) {
  vm::Object* object = Access::object_of(handle);
  if (!vm::is_instance(object, type)) throw_mismatch(cratonvm::detail::reference(handle), type);
  return object;
}

std::string text_of(vm::Object* string) { return classfile::encode_utf8(vm::to_utf16(string)); }

std::string name_of(const vm::Class& type) {
  return classfile::to_standard_utf8(classfile::source_name(type.descriptor()));
}

std::string type_name_of(const Value& value) {
  if (type_of(value) != Type::Reference) return std::string(classfile::keyword(type_of(value)));
  return value.object ? name_of(Access::object_of(value.object)->klass()) : "null";
}

}  // namespace craton::embed
