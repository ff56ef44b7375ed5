#pragma once

#include "ir/inlining/world.hpp"
#include "vm/runtime/class.hpp"

namespace craton::jit {

inline ir::ClassId id_of(const vm::Class& klass) { return ir::ClassId{reinterpret_cast<uintptr_t>(&klass)}; }
inline ir::ClassId id_or_none(const vm::Class* klass) { return ir::ClassId{reinterpret_cast<uintptr_t>(klass)}; }
inline vm::Class& class_of(ir::ClassId id) { return *reinterpret_cast<vm::Class*>(id); }
vm::Field& field_of(const ir::Field& field);
vm::Method& method_of(const ir::Method& method);
std::optional<ir::Field> describe(const vm::Field* field);
// Nothing for a signature-polymorphic method, which is made for its call and is not among its class file's.
std::optional<ir::Method> describe(const vm::Method* method);

// The classes of the running VM, as far as the program has linked them. It needs no thread.
class LinkedWorld : public virtual ir::World {
 public:
  using ClassId = ir::ClassId;

  ClassId find_named(ClassId from, std::string_view name) override;
  ClassId resolve_class(const ir::Method& from, uint16_t index) override;
  std::optional<ir::Field> resolve_field(const ir::Method& from, uint16_t index) override;
  std::optional<ir::Method> resolve_method(const ir::Method& from, uint16_t index) override;
  std::optional<ir::Method> select(ClassId receiver, const ir::Method& resolved) override;

  const classfile::ClassFile* file_of(ClassId klass) override { return class_of(klass).file; }
  const classfile::ClassFile& source_of(const ir::Method& method) override { return method_of(method).file(); }
  ir::Method current_code_of(const ir::Method& method) override {
    return {method.holder, method_of(method).current().info};
  }
  ClassId superclass_of(ClassId klass) override { return id_or_none(class_of(klass).super); }
  std::vector<ClassId> interfaces_of(ClassId klass) override;
  ClassId array_of(ClassId component) override { return id_or_none(class_of(component).array_class); }
  ClassId component_of(ClassId array) override;
  bool is_subtype(ClassId klass, ClassId of) override { return class_of(klass).is_subtype_of(class_of(of)); }
  bool is_jdk(ClassId klass) override { return class_of(klass).is_jdk; }
};

}  // namespace craton::jit
