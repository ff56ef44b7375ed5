#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/class_file.hpp"
#include "classfile/descriptor.hpp"

namespace craton::ir {

// A class or an array type, by whatever handle its World likes.
enum class ClassId : uintptr_t { None };

struct Field {
  ClassId holder = ClassId::None;
  const classfile::FieldInfo* info = nullptr;

  classfile::Type type() const { return classfile::type_of(info->descriptor); }
  bool is(uint16_t flags) const { return (info->access & flags) != 0; }
};

struct Method {
  ClassId holder = ClassId::None;
  const classfile::MethodInfo* info = nullptr;

  bool is(uint16_t flags) const { return (info->access & flags) != 0; }
};

// The classes that a method can reach: those of a running VM, or of a bare class path. No question runs the program's
// code or throws. Where Java would throw a LinkageError, or the answer cannot be had yet, there is none.
class World {
 public:
  virtual ~World() = default;

  // As the loader of `from` has it, or the JDK if `from` is None. The name may be a reference's descriptor.
  ClassId find_class(ClassId from, std::string_view name) {
    if (name[0] == 'L' && name.ends_with(';')) return find_named(from, name.substr(1, name.size() - 2));
    if (name[0] != '[' || name.size() == 2) return find_named(from, name);
    const ClassId component = find_class(from, name.substr(1));
    return component != ClassId::None ? array_of(component) : ClassId::None;
  }
  // The same for a class, or for an array of primitives, such as "[D".
  virtual ClassId find_named(ClassId from, std::string_view name) = 0;
  // Entries of the constant pool that the code of `from` refers to.
  virtual ClassId resolve_class(const Method& from, uint16_t index) = 0;
  virtual std::optional<Field> resolve_field(const Method& from, uint16_t index) = 0;
  virtual std::optional<Method> resolve_method(const Method& from, uint16_t index) = 0;
  // What invokevirtual or invokeinterface runs on an instance of exactly that class.
  virtual std::optional<Method> select(ClassId receiver, const Method& resolved) = 0;

  virtual const classfile::ClassFile* file_of(ClassId klass) = 0;  // Null for an array.
  // Where an agent has redefined a class, a method's code may lie in another file than the class's own.
  virtual const classfile::ClassFile& source_of(const Method& method) { return *file_of(method.holder); }
  // What a call of a resolved or selected method runs now.
  virtual Method current_code_of(const Method& method) { return method; }
  virtual ClassId superclass_of(ClassId klass) = 0;
  virtual std::vector<ClassId> interfaces_of(ClassId klass) = 0;  // Direct and indirect ones.
  virtual ClassId array_of(ClassId component) = 0;
  virtual ClassId component_of(ClassId array) = 0;  // Of an array of references.
  virtual bool is_subtype(ClassId klass, ClassId of) = 0;
  virtual bool is_jdk(ClassId klass) = 0;

  // Initialises a class early if no program could tell, because that runs no code.
  virtual void initialize_if_trivial(ClassId /*klass*/) {}
};

}  // namespace craton::ir
