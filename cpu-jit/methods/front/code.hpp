#pragma once

#include "cpu-jit/methods/front/linked_world.hpp"
#include "cpu-jit/methods/front/unit.hpp"
#include "ir/inlining/emitter.hpp"
#include "maths/functions.hpp"

namespace craton::jit {

using ir::Value;

// Writes a compiled method. Whatever it cannot do, the interpreter does from the latest state.
class Code final : public ir::Emitter {
 public:
  explicit Code(const Strategy& strategy) : Emitter(true), strategy_(strategy) {}

  [[noreturn]] void deoptimize();
  // Ends the current block.
  void leave_through(ir::ValueId state);
  // As `require`, but by a branch, which is not hoisted and which a loop has as an exit.
  void leave_unless(ir::ValueId condition, bool holds, ir::ValueId state);

  // Relies from here on on something that vm::change_fact may change. Read it only afterwards, if this returns true.
  bool assume(const void* fact);
  // Nearly all of those checks will be dropped.
  size_t useful_size() const { return size() - size_of_validity_checks; }

  Value constant_value(ir::Type type, ir::Bits bits);
  Value object(vm::Object* object) { return constant_value(ir::Type::Ref, reinterpret_cast<ir::Bits>(object)); }
  vm::Object* constant_object(const Value& value) const;
  // With what its descriptor tells.
  Value typed(ir::ValueId id, const vm::Class& from, std::string_view descriptor) const;

  ir::ValueId emit_named(ir::Op op, ir::Type type, std::vector<ir::ValueId> operands, const ir::Symbol& symbol) {
    return emit(op, type, std::move(operands), fn.add_symbol(symbol));
  }
  // The interpreter must not do again what has just been written.
  void note_effect() { flow.state = ir::kNoValue; }

  // The VM's own records.
  ir::ValueId address(const void* pointer) { return constant(ir::Type::Ref, reinterpret_cast<ir::Bits>(pointer)); }
  ir::ValueId thread() { return emit(ir::Op::Thread, ir::Type::Ref, {}); }
  ir::ValueId class_of(ir::ValueId object) { return emit(ir::Op::ClassOf, ir::Type::Ref, {object}); }
  ir::ValueId load(ir::ValueId base, const ir::Symbol& field);
  void store(ir::ValueId base, const ir::Symbol& field, ir::ValueId value);
  void fence(ir::Ordering ordering);
  // One of one argument ignores `y`.
  ir::ValueId call_pure(const maths::Function& function, ir::ValueId x, ir::ValueId y);

  std::vector<vm::Object*> constants;
  size_t size_of_validity_checks = 0;  // In this attempt.

 private:
  void meet(ir::Obstacle /*obstacle*/) override { leave_through(flow.state); }

  const Strategy& strategy_;
};

// The class that a reference is known to be an instance of, or exactly of; or null.
inline vm::Class* bound_of(const Value& value) {
  return reinterpret_cast<vm::Class*>(value.cases.empty() ? value.facts.bound : value.cases[0].klass);
}
inline vm::Class* exact_class_of(const Value& value) { return reinterpret_cast<vm::Class*>(value.exact_class()); }

// The same reference, known to be of that class.
Value narrowed(Value reference, vm::Class& klass);

inline ir::Symbol symbol_of(const vm::Class& klass) { return {klass.name, &klass}; }
inline ir::Symbol symbol_of(const vm::Field& field) {
  return {field.name, &field, field.is_static() ? 0 : field.offset, field.type};
}

// Far beyond any skew that a profile gives.
inline constexpr double kAlmostAlways = 1 << 20;

}  // namespace craton::jit
