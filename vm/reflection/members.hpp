#pragma once

#include <string_view>

#include "vm/runtime/class.hpp"

// What reflection, JNI and the embedding API share.
namespace craton::vm::jdk {

// Between the VM's members and java.lang.reflect's Method, Constructor and Field.
Object* reflect(Thread& thread, Method& method);
Object* reflect(Thread& thread, Field& field);
Method& unreflect_method(Object* executable);
Field& unreflect_field(Object* field);

// Initialises the class and allocates an instance, unconstructed. Throws as reflection does if it can have none.
Object* instantiate(Thread& thread, Class& klass);

// The method of find_reflected_main.
Method* find_launchable_main(Thread& thread, Class& klass);

inline constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";

// The attributes of a class or of one of its members, as the class's latest edition has them.
struct Declaration {
  explicit Declaration(const Class& klass);
  explicit Declaration(const Field& field);
  explicit Declaration(const Method& method);
  Declaration(const Class& record, size_t component);

  std::optional<classfile::Bytes> find(std::string_view name) const { return attributes.find(edition.pool(), name); }
  std::optional<std::string_view> generic_signature() const;

  const Edition& edition;
  const classfile::Attributes& attributes;
};

// Java parses annotations and signatures itself. These are null if there is no such attribute.
Array* raw_annotations(Thread& thread, Declaration declaration, std::string_view attribute);
Object* generic_signature(Thread& thread, Declaration declaration);
// The class of a field descriptor, as the holder's loader sees it.
Object* mirror_of_type(Thread& thread, const Class& holder, std::string_view descriptor);

}  // namespace craton::vm::jdk
