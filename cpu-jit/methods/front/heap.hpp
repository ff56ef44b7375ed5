#pragma once

#include "cpu-jit/methods/front/code.hpp"
#include "ir/inlining/objects.hpp"

namespace craton::jit {

// What a compiled method does with the objects that really exist.
class Heap final : public ir::Objects {
 public:
  Heap(Code& code, ir::World& world) : Objects(code, world), code_(code) {}

  Value load(const Value& object, const ir::Field& field) override;
  void store(const ir::Origin& origin, const Value& object, const ir::Field& field, const Value& value) override;
  Value new_array(const ir::Origin& origin, ir::ClassId klass, std::string_view descriptor,
                  std::span<const Value> lengths) override;
  Value length_of(const Value& array) override;
  Value get_element(const Value& array, ir::ValueId index, ir::Element element, bool in_jdk) override;
  void put_element(const ir::Origin& origin, const Value& array, ir::ValueId index, ir::Element element,
                   const Value& value) override;
  // The value is known to fit.
  void store_element(const Value& array, ir::ValueId index, ir::Element element, ir::ValueId value);

  ir::ValueId has_class(const Value& object, const vm::Class& klass);  // A Bool.
  // Leaves unless the object is of exactly that class.
  Value with_exact_class(const Value& object, const vm::Class& klass);

  bool makes_virtual_objects = true;
  bool makes_virtual_arrays = false;  // Short ones, while their indices are constants.

 private:
  bool may_be_virtual(ir::ClassId klass) override;
  Value allocate(ir::ClassId klass) override;
  Value test_class(const Value& reference, ir::ClassId klass) override;
  void use_real_monitor(ir::Op op, const Value& object) override;
  std::optional<Value> cast(const Value& reference, ir::ClassId klass) override;
  Value* virtual_element(const Value& array, ir::ValueId index, ir::Element element);
  ir::ValueId ask_class(const Value& object, const vm::Class& klass, bool if_null);
  std::optional<Value> settled_value(ir::Element type, const void* address, bool is_final);

  Code& code_;
};

}  // namespace craton::jit
