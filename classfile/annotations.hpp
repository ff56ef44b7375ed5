#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/class_file.hpp"

namespace craton::classfile {

// One element of an annotation. An array's items and a nested annotation's elements are its children.
struct AnnotationValue {
  std::string_view name;  // Empty for an array's item.
  char tag = 0;           // As in JVMS 4.7.16.1.
  int64_t integer = 0;    // For B, C, I, J, S and Z.
  std::string_view text;  // A string, an enum constant's name, or the descriptor of a class or a nested annotation.
  std::vector<AnnotationValue> children;
};

struct Annotation {
  std::string_view descriptor;  // As in "Lcraton/gpu/GpuKernel;".
  std::vector<AnnotationValue> elements;

  const AnnotationValue* find(std::string_view name) const;
};

inline constexpr int kMaxAnnotationNesting = 64;

// The annotations of a class or a member, at either retention. A damaged attribute does not fail the loading of a
// class (JVMS 4.8), so it is reported only here.
Result<std::vector<Annotation>> read_annotations(const ConstantPool& pool, const Attributes& attributes);

// The first of them that has this descriptor. A damaged attribute has none.
std::optional<Annotation> find_annotation(const ConstantPool& pool, const Attributes& attributes,
                                          std::string_view descriptor);

// Where the pool indices lie in the body of an attribute that holds annotations of any kind, or a default value. Of a
// damaged one, those ahead of the damage.
std::vector<size_t> find_indices_in_annotations(std::string_view attribute, Bytes body);

}  // namespace craton::classfile
