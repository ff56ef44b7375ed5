#pragma once

#include "analyzer/hints/world.hpp"
#include "offload-cache/config/directives.hpp"
#include "vm/runtime/class.hpp"

namespace craton::offload {

inline analyzer::ClassId id_of(const vm::Class& klass) {
  return analyzer::ClassId{reinterpret_cast<uintptr_t>(&klass)};
}
inline vm::Class& class_of(analyzer::ClassId id) { return *reinterpret_cast<vm::Class*>(id); }
vm::Field& field_of(const analyzer::Field& field);

// The classes of the running VM, for one thread that runs as Java code. It loads a class early, as the JVM may, but
// only through the JDK's own loaders: a program could tell if one of its own were asked.
class VmWorld final : public analyzer::World {
 public:
  using ClassId = analyzer::ClassId;

  explicit VmWorld(vm::Thread& thread) : thread_(thread) {}

  ClassId find_class(ClassId from, std::string_view name) override;
  ClassId resolve_class(ClassId from, uint16_t index) override;
  std::optional<analyzer::Field> resolve_field(ClassId from, uint16_t index) override;
  std::optional<analyzer::Method> resolve_method(ClassId from, uint16_t index) override;
  std::optional<analyzer::Method> select(ClassId receiver, const analyzer::Method& resolved) override;

  const classfile::ClassFile* file_of(ClassId klass) override { return class_of(klass).file.get(); }
  ClassId superclass_of(ClassId klass) override;
  std::vector<ClassId> interfaces_of(ClassId klass) override;
  ClassId array_of(ClassId component) override;
  ClassId component_of(ClassId array) override;
  bool is_subtype(ClassId klass, ClassId of) override { return class_of(klass).is_subtype_of(class_of(of)); }
  bool is_jdk(ClassId klass) override { return class_of(klass).is_jdk; }

  const analyzer::Directives& directives() const override { return offload::directives(); }

  void initialize_if_trivial(ClassId klass) override;

 private:
  // Null if the question throws.
  template <typename Ask>
  auto quietly(const Ask& ask) -> decltype(ask());

  vm::Thread& thread_;
};

}  // namespace craton::offload
