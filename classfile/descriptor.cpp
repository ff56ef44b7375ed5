#include "classfile/descriptor.hpp"

#include <algorithm>

namespace craton::classfile {
namespace {

std::string replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::ranges::replace(result, from, to);
  return result;
}

}  // namespace

MethodDescriptor split_method_descriptor(std::string_view method_descriptor) {
  MethodDescriptor split;
  split.result =
      for_each_parameter(method_descriptor, [&](std::string_view parameter) { split.parameters.push_back(parameter); });
  return split;
}

std::string_view keyword(Type primitive) {
  switch (primitive) {
    case Type::Boolean: return "boolean";
    case Type::Byte: return "byte";
    case Type::Char: return "char";
    case Type::Short: return "short";
    case Type::Int: return "int";
    case Type::Long: return "long";
    case Type::Float: return "float";
    case Type::Double: return "double";
    case Type::Void: return "void";
    case Type::Reference: break;
  }
  return "object";
}

std::string binary_name(std::string_view internal_name) { return replaced(internal_name, '/', '.'); }
std::string internal_name(std::string_view binary_name) { return replaced(binary_name, '.', '/'); }

std::string source_name(std::string_view descriptor) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  std::string name =
      element[0] == 'L' ? binary_name(element.substr(1, element.size() - 2)) : std::string(keyword(type_of(element)));
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string_view package_of(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace craton::classfile
