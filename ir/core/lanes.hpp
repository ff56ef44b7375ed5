#pragma once

#include <bit>
#include <cstdint>

#include "ir/core/function.hpp"

namespace craton::ir {

// The shape of a Vector value. The lanes of a mask are Booleans.
struct Lanes {
  Element element = Element::Void;
  uint8_t count = 0;

  // As in an array, so that a mask has a byte for each lane.
  int bytes() const { return count * classfile::size_of(element); }
  int words() const { return (bytes() + 7) / 8; }
  // That of one lane in arithmetic.
  Type type() const { return element == Element::Boolean ? Type::Bool : type_of(element); }
  Lanes of(Element other) const { return {other, count}; }
  bool operator==(const Lanes&) const = default;
};

// The immediate of an op on vectors.
struct LaneOp {
  Element array = Element::Void;  // That an access is known to be to. It comes first, to be Inst::element().
  Lanes result = {};              // If that is a Vector.
  Op op = Op::Const;              // That Lanewise and ReduceLanes apply,
  int32_t detail = 0;             // and its own immediate.

  static LaneOp of(const Inst& inst) { return std::bit_cast<LaneOp>(inst.immediate); }
  int64_t immediate() const { return std::bit_cast<int64_t>(*this); }
};

}  // namespace craton::ir
