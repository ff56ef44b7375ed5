#pragma once

#include "analyzer/hints/world.hpp"
#include "cpu-jit/methods/front/linked_world.hpp"
#include "offload-cache/config/directives.hpp"

namespace craton::offload {

using jit::class_of;
using jit::field_of;
using jit::id_of;

// The classes of the running VM, for one thread that runs as Java code. It loads a class early, as the JVM may, but
// only through the JDK's own loaders: a program could tell if one of its own were asked.
class VmWorld final : public jit::LinkedWorld, public analyzer::World {
 public:
  explicit VmWorld(vm::Thread& thread) : thread_(thread) {}

  ClassId find_named(ClassId from, std::string_view name) override;
  ClassId resolve_class(const ir::Method& from, uint16_t index) override;
  std::optional<analyzer::Field> resolve_field(const ir::Method& from, uint16_t index) override;
  std::optional<analyzer::Method> resolve_method(const ir::Method& from, uint16_t index) override;
  std::optional<analyzer::Method> select(ClassId receiver, const analyzer::Method& resolved) override;
  ClassId array_of(ClassId component) override;

  const analyzer::Directives& directives() const override { return offload::directives(); }

  void initialize_if_trivial(ClassId klass) override;

 private:
  vm::Thread& thread_;
};

}  // namespace craton::offload
