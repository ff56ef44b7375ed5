#pragma once

#include <optional>

#include "ir/core/lanes.hpp"
#include "ir/inlining/value.hpp"

namespace craton::ir {

// The objects of the Vector API have no identity that a program may rely on. So the inliner holds one as its lanes, and
// makes a new object wherever one is needed.
inline Value vector_value(ClassId klass, Lanes lanes, ValueId id) {
  return Value::of({Referent::Kind::Vector, std::bit_cast<uint16_t>(lanes), klass, id});
}
inline bool is_vector(const Value& value) {
  return !value.cases.empty() && value.cases[0].kind == Referent::Kind::Vector;
}
inline Lanes lanes_of(const Referent& vector) { return std::bit_cast<Lanes>(static_cast<uint16_t>(vector.id)); }

// Between such lanes and real objects, in the emitter's current flow.
class Boxing {
 public:
  virtual ~Boxing() = default;

  virtual Value box(const Referent& vector) = 0;
  // As a vector of the model's class. None unless it is known to be one, or may be guessed to be.
  virtual std::optional<Value> unbox(const Value& object, const Referent& model, bool may_guess) = 0;
  // The next attempt gives each vector one object, as soon as it is computed.
  virtual void box_all() = 0;
};

}  // namespace craton::ir
