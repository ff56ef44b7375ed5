#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "ir/core/op.hpp"

namespace craton::ir {

// A value of any type in 64 bits: an Int sign-extended, a Float's bits zero-extended, a Bool 0 or 1, null 0.
using Bits = int64_t;

constexpr Bits bits_of(float value) { return std::bit_cast<uint32_t>(value); }
constexpr Bits bits_of(double value) { return std::bit_cast<int64_t>(value); }
constexpr float as_float(Bits bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
constexpr double as_double(Bits bits) { return std::bit_cast<double>(bits); }

// The value whose low bits are `raw`.
constexpr Bits truncated(Type type, uint64_t raw) {
  if (type == Type::Int) return static_cast<int32_t>(raw);
  return static_cast<Bits>(type == Type::Float ? static_cast<uint32_t>(raw) : raw);
}

// One step of arithmetic: see is_arithmetic.
struct Operation {
  Op op;
  Type result;
  Type operand;  // Of the first.
  int64_t immediate = 0;
};

Bits evaluate(const Operation& operation, std::span<const Bits> operands);

}  // namespace craton::ir
