#pragma once

#include "cpu-jit/methods/front/heap.hpp"
#include "ir/vectors/vector_api.hpp"

namespace craton::jit {

// The Vector API in a method that LLVM compiles, and the objects that its vectors are outside that code.
class Vectors final : public ir::VectorApi, public ir::Boxing {
 public:
  // With `may_guess`, what a loop starts with is taken to be of the class that its iterations compute.
  Vectors(Code& code, Heap& heap, ir::World& world, bool may_guess)
      : VectorApi(code, world), code_(code), heap_(heap), may_guess_(may_guess) {}

  // Whether it is a program's own method, and calls the API.
  static bool are_used_by(const vm::Method& method);
  // Whether vectors may pass into the method or out of it.
  static bool are_passed_by(const vm::Method& method);
  // The API hands its arrays on as objects, and a loop's entry has forgotten their classes.
  static void learn_array_types(const vm::Method& callee, std::span<Value> arguments);
  // The field of such an object that holds an array of its lanes, and the class of that.
  static const vm::Field& payload_field();
  static vm::Class& payload_class(ir::Lanes lanes);

  bool has_any() const { return has_any_; }

  Value box(const ir::Referent& vector) override;
  std::optional<Value> unbox(const Value& object, const ir::Referent& model, bool may_guess) override;
  void box_all() override;

 private:
  ir::ClassId class_named_by(const Value& mirror) override;
  ir::Element element_of(const Value& array) override;
  ir::Vec read_lanes(const Value& object, ir::ClassId klass, ir::Lanes lanes) override;
  Value make_vector(ir::ClassId klass, ir::Vec vector) override;
  std::optional<ir::ValueId> call_maths(std::string_view name, ir::ValueId x, ir::ValueId y) override;
  void note_store() override { code_.note_effect(); }

  Code& code_;
  Heap& heap_;
  const bool may_guess_;
  bool boxes_all_ = false;
  bool has_any_ = false;
};

}  // namespace craton::jit
