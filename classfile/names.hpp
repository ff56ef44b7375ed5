#pragma once

#include <cstdint>
#include <string_view>

namespace craton::classfile {

// The kinds of text in a class file that have a grammar (JVMS 4.2 and 4.3).
enum class Grammar : uint8_t { ClassName, FieldName, MethodName, FieldDescriptor, MethodDescriptor };

inline constexpr size_t kMaxArrayDimensions = 255;
inline constexpr size_t kMaxParameterSlots = 255;
inline constexpr std::string_view kConstructorName = "<init>";
inline constexpr std::string_view kInitializerName = "<clinit>";
inline constexpr std::string_view kObjectName = "java/lang/Object";

// An array's descriptor is a class name too. Before Java 5, names are made of Java identifiers.
bool matches(Grammar grammar, std::string_view text, uint16_t major_version);

}  // namespace craton::classfile
