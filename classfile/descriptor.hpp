#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace craton::classfile {

// Each value is the type's letter in a descriptor. Arrays are references.
enum class Type : char {
  Boolean = 'Z',
  Byte = 'B',
  Char = 'C',
  Short = 'S',
  Int = 'I',
  Long = 'J',
  Float = 'F',
  Double = 'D',
  Reference = 'L',
  Void = 'V',
};

// Everything here takes well-formed descriptors.
constexpr Type type_of(std::string_view descriptor) {
  return descriptor[0] == '[' ? Type::Reference : static_cast<Type>(descriptor[0]);
}

// Local-variable or operand-stack slots.
constexpr int slot_count(Type type) {
  if (type == Type::Void) return 0;
  return type == Type::Long || type == Type::Double ? 2 : 1;
}

// Identity, or a widening primitive conversion (JLS 5.1.2).
constexpr bool widens(Type from, Type to) {
  constexpr std::string_view kByWidth = "BSIJFD";
  const size_t narrow = kByWidth.find(static_cast<char>(from == Type::Char ? Type::Short : from));
  const size_t wide = kByWidth.find(static_cast<char>(to));
  return from == to || (narrow < wide && wide != std::string_view::npos);
}

// Bytes in a field or an array element.
constexpr int size_of(Type type) {
  switch (type) {
    case Type::Void: return 0;
    case Type::Boolean:
    case Type::Byte: return 1;
    case Type::Char:
    case Type::Short: return 2;
    case Type::Int:
    case Type::Float: return 4;
    default: return 8;
  }
}

// The class that boxes a primitive.
constexpr std::string_view box_class(Type primitive) {
  constexpr std::string_view kNames[] = {"java/lang/Boolean", "java/lang/Byte",    "java/lang/Character",
                                         "java/lang/Short",   "java/lang/Integer", "java/lang/Long",
                                         "java/lang/Float",   "java/lang/Double"};
  return kNames[std::string_view("ZBCSIJFD").find(static_cast<char>(primitive))];
}

// The length of the field descriptor that `text` starts with.
constexpr size_t descriptor_length(std::string_view text) {
  size_t end = 0;
  while (text[end] == '[') ++end;
  return (text[end] == 'L' ? text.find(';', end) : end) + 1;
}

// Calls `visit` with each parameter's descriptor, and returns the result's.
template <typename Visit>
constexpr std::string_view for_each_parameter(std::string_view method_descriptor, Visit&& visit) {
  std::string_view rest = method_descriptor.substr(1);
  while (rest[0] != ')') {
    const size_t length = descriptor_length(rest);
    visit(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return rest.substr(1);
}

struct CallShape {
  uint16_t parameter_slots = 0;  // Without a receiver.
  Type result = Type::Void;
};

constexpr CallShape call_shape(std::string_view method_descriptor) {
  CallShape shape;
  shape.result = type_of(for_each_parameter(
      method_descriptor, [&](std::string_view parameter) { shape.parameter_slots += slot_count(type_of(parameter)); }));
  return shape;
}

struct MethodDescriptor {
  std::vector<std::string_view> parameters;
  std::string_view result;
};
MethodDescriptor split_method_descriptor(std::string_view method_descriptor);

std::string_view keyword(Type primitive);                  // Type::Int -> "int"
std::string binary_name(std::string_view internal_name);   // "java/util/Map$Entry" -> "java.util.Map$Entry"
std::string internal_name(std::string_view binary_name);   // The reverse.
std::string source_name(std::string_view descriptor);      // "[Ljava/lang/String;" -> "java.lang.String[]"
std::string_view package_of(std::string_view class_name);  // "java/util/Map" -> "java/util"

}  // namespace craton::classfile
