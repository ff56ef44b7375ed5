#pragma once

#include <optional>
#include <string>

#include "ir/core/function.hpp"
#include "vm/runtime/class.hpp"

namespace craton::jit {

// An object that lives in registers, because nothing lets it escape. Each of its fields is an alloca.
struct VirtualObject {
  vm::Class* klass;
  std::string origin;  // Its allocation site, with the calls that lead there.
  std::vector<std::pair<const vm::Field*, std::string>> fields;
};

// An LLVM value, and what is known of it while compiling.
struct Value {
  ir::Type type = ir::Type::Void;
  std::string text = {};
  std::optional<ir::Bits> constant = {};

  vm::Class* bound = nullptr;  // If it is not null, it is an instance of this class; never an interface.
  bool is_exact = false;       // And of no subclass.
  bool is_non_null = false;
  bool has_stable_elements = false;  // A constant array whose elements, once set, never change.
  const VirtualObject* object = nullptr;
  size_t serial = 0;  // Values are numbered as they are made.

  vm::Class* exact_class() const { return is_exact ? bound : nullptr; }
  vm::Object* constant_object() const { return constant ? reinterpret_cast<vm::Object*>(*constant) : nullptr; }
};

// Null stands for a slot that is dead, or the upper half of a long or a double.
using Ref = const Value*;

}  // namespace craton::jit
