#include "ir/core/constant.hpp"

#include <algorithm>
#include <cmath>

#include "classfile/descriptor.hpp"
#include "maths/java_arithmetic.hpp"

namespace craton::ir {
namespace {

template <typename T>
bool compare(Condition condition, T a, T b) {
  switch (condition) {
    case Condition::Eq: return a == b;
    case Condition::Ne: return a != b;
    case Condition::Lt: return a < b;
    case Condition::Ge: return a >= b;
    case Condition::Gt: return a > b;
    case Condition::Le: return a <= b;
  }
  return false;
}

uint64_t reversed(uint64_t bits, int width) {
  uint64_t result = 0;
  for (int i = 0; i < width; ++i) result = result << 1 | (bits >> i & 1);
  return result;
}

// The caller truncates the result.
uint64_t integer_arithmetic(Op op, Type type, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const uint64_t count = y & (type == Type::Int ? 31 : 63);
  switch (op) {
    case Op::Add: return x + y;
    case Op::Sub: return x - y;
    case Op::Mul: return x * y;
    case Op::Div: return b == 0 ? 0 : maths::java_divide(a, b);
    case Op::Rem: return b == 0 ? 0 : maths::java_remainder(a, b);
    case Op::Neg: return 0 - x;
    case Op::Shl: return x << count;
    case Op::Shr: return a >> count;
    case Op::Ushr: return (type == Type::Int ? static_cast<uint32_t>(x) : x) >> count;
    case Op::And: return x & y;
    case Op::Or: return x | y;
    case Op::Xor: return x ^ y;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::Abs: return a < 0 ? 0 - x : x;
    case Op::MulHigh: return static_cast<uint64_t>(__int128{a} * b >> 64);
    case Op::Reverse: return reversed(x, type == Type::Int ? 32 : 64);
    default: return 0;
  }
}

// Unlike C's, Java's min and max prefer a NaN, and put -0.0 below 0.0.
template <typename T>
T extremum(bool minimum, T a, T b) {
  if (std::isnan(a)) return a;
  if (std::isnan(b)) return b;
  return (a == b ? std::signbit(a) : a < b) == minimum ? a : b;
}

template <typename T>
T floating_arithmetic(Op op, T a, T b, T c) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Rem: return std::fmod(a, b);
    case Op::Neg: return -a;
    case Op::Min: return extremum(true, a, b);
    case Op::Max: return extremum(false, a, b);
    case Op::Abs: return std::fabs(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Fma: return std::fma(a, b, c);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Rint: return std::rint(a);
    default: return 0;
  }
}

double widened(Type type, Bits bits) { return type == Type::Float ? as_float(bits) : as_double(bits); }

Bits convert(Type from, Type to, Bits bits) {
  if (is_integer(from)) {
    if (is_integer(to)) return truncated(to, bits);
    return to == Type::Float ? bits_of(static_cast<float>(bits)) : bits_of(static_cast<double>(bits));
  }
  const double value = widened(from, bits);
  if (is_integer(to)) return to == Type::Int ? maths::saturate<int32_t>(value) : maths::saturate<int64_t>(value);
  return to == Type::Float ? bits_of(static_cast<float>(value)) : bits_of(value);
}

Bits narrow(classfile::Type element, Bits bits) {
  if (element == classfile::Type::Byte) return static_cast<int8_t>(bits);
  return element == classfile::Type::Char ? Bits{static_cast<uint16_t>(bits)} : static_cast<int16_t>(bits);
}

}  // namespace

Bits evaluate(const Operation& operation, std::span<const Bits> operands) {
  const auto [op, result, operand, immediate] = operation;
  const Bits a = operands[0];
  const Bits b = operands.size() > 1 ? operands[1] : 0;
  const Bits c = operands.size() > 2 ? operands[2] : 0;
  if (op == Op::Select) return a != 0 ? b : c;
  if (op == Op::Convert) return convert(operand, result, a);
  if (op == Op::Bitcast) return truncated(result, a);
  if (op == Op::BitCount) return operand == Type::Int ? std::popcount<uint32_t>(a) : std::popcount<uint64_t>(a);
  if (op == Op::LeadingZeros)
    return operand == Type::Int ? std::countl_zero<uint32_t>(a) : std::countl_zero<uint64_t>(a);
  if (op == Op::Narrow) return narrow(static_cast<classfile::Type>(immediate), a);
  if (op == Op::Compare) {
    const auto condition = static_cast<Condition>(immediate);
    return is_floating(operand) ? compare(condition, widened(operand, a), widened(operand, b))
                                : compare(condition, a, b);
  }
  if (result == Type::Float) return bits_of(floating_arithmetic(op, as_float(a), as_float(b), as_float(c)));
  if (result == Type::Double) return bits_of(floating_arithmetic(op, as_double(a), as_double(b), as_double(c)));
  return truncated(result, integer_arithmetic(op, result, a, b));
}

}  // namespace craton::ir
