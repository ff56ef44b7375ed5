#include "vm/jdk/boxes.hpp"

#include <algorithm>

#include "vm/jdk/known.hpp"
#include "vm/runtime/calls.hpp"

namespace craton::vm {
namespace {

struct Wrapper {
  constexpr Wrapper(Type type, std::string_view descriptor)
      : type(type),
        class_name(classfile::box_class(type)),
        value(class_name, "value"),
        value_of(class_name, "valueOf", descriptor) {}

  Type type;
  std::string_view class_name;
  KnownMember<Field> value;
  KnownMember<Method> value_of;
};

constinit const Wrapper kWrappers[] = {
    {Type::Int, "(I)Ljava/lang/Integer;"},     {Type::Long, "(J)Ljava/lang/Long;"},
    {Type::Double, "(D)Ljava/lang/Double;"},   {Type::Float, "(F)Ljava/lang/Float;"},
    {Type::Boolean, "(Z)Ljava/lang/Boolean;"}, {Type::Char, "(C)Ljava/lang/Character;"},
    {Type::Short, "(S)Ljava/lang/Short;"},     {Type::Byte, "(B)Ljava/lang/Byte;"},
};

const Wrapper& wrapper_for(Type type) { return *std::ranges::find(kWrappers, type, &Wrapper::type); }

}  // namespace

Object* box(Thread& thread, Type type, Slot value) {
  if (type == Type::Reference) return value.as<Object*>();
  if (type == Type::Void) return nullptr;
  Method& value_of = *wrapper_for(type).value_of;
  initialize(thread, *value_of.holder);
  const std::array<Slot, 2> slots{value};
  return invoke(thread, value_of, std::span(slots).first(value_of.argument_slots)).as<Object*>();
}

Type boxed_type(Object* object) {
  if (object == nullptr || !has_boot_loader(object->klass())) return Type::Reference;
  const auto* wrapper = std::ranges::find(kWrappers, object->klass().name, &Wrapper::class_name);
  return wrapper != std::end(kWrappers) ? wrapper->type : Type::Reference;
}

Slot unbox(Object* box) {
  const Type type = boxed_type(box);
  return type == Type::Reference ? Slot::of(box) : load_value(type, wrapper_for(type).value->address(box));
}

}  // namespace craton::vm
