#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

// The formulas of this part are templates over a Real: either a double, or a type that records what is done to it, as
// ir::Term does. They use only operations that IEEE 754 defines to the bit, and no branch or table, so every target
// gives the same result and SIMD lanes never diverge.
namespace craton::maths {

// What a Real offers besides its operators.
using std::abs;
using std::fma;
using std::rint;
using std::sqrt;
constexpr double select(bool condition, double if_true, double if_false) { return condition ? if_true : if_false; }
constexpr uint64_t to_bits(double x) { return std::bit_cast<uint64_t>(x); }
constexpr double from_bits(uint64_t bits) { return std::bit_cast<double>(bits); }

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr uint64_t kSignBit = uint64_t{1} << 63;

// Adding this rounds a small number to an integer, which is then in the low bits of the sum.
inline constexpr double kShifter = 0x1.8p52;

// Negates x if the top bit of `word` is set.
template <typename Real, typename Word>
Real flip_sign(Real x, Word word) {
  return from_bits(to_bits(x) ^ (word & kSignBit));
}

// A NaN stays.
template <typename Real>
Real at_most(Real x, double limit) {
  return select(x > limit, limit, x);
}

template <typename Real>
Real clamp(Real x, double low, double high) {
  return at_most<Real>(select(x < low, low, x), high);
}

// Odd and even powers make two short chains. The constant term comes last, so that only one rounding is of full size.
template <typename Real, size_t N>
Real polynomial(Real x, const std::array<double, N>& coefficients) {
  const Real square = x * x;
  Real chains[] = {coefficients[N - 1], coefficients[N - 2]};
#pragma GCC unroll 16
  for (size_t i = N - 3; i > 0; --i) {
    Real& chain = chains[(N - 1 - i) % 2];
    chain = fma(chain, square, coefficients[i]);
  }
  return fma(fma(chains[(N - 3) % 2], x, chains[N % 2]), x, coefficients[0]);
}

// A sum that is not yet rounded. The operators need each `low` to be within a few ulps of its `high`.
template <typename Real>
struct Pair {
  Real high;
  Real low = 0.0;

  template <size_t N>
  static Pair of(const std::array<double, N>& parts) {
    return {parts[0], parts[1]};
  }

  Real rounded() const { return high + low; }
  Pair operator-() const { return {-high, -low}; }
};

template <typename Condition, typename Real>
Pair<Real> select(Condition condition, Pair<Real> if_true, Pair<Real> if_false) {
  return {select(condition, if_true.high, if_false.high), select(condition, if_true.low, if_false.low)};
}

// Exact if `larger` is zero, or else no smaller than `smaller`.
template <typename Real>
Pair<Real> ordered_sum(Real larger, Real smaller) {
  const Real sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

template <typename Real>
Pair<Real> exact_sum(Real a, Real b) {
  const Real sum = a + b;
  const Real from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <typename Real>
Pair<Real> exact_product(Real a, Real b) {
  const Real product = a * b;
  return {product, fma(a, b, -product)};
}

// base + a * b, where the product is at most half of the base.
template <typename Real>
Pair<Real> plus_product(Real base, Real a, Real b) {
  const Real sum = fma(a, b, base);
  return {sum, fma(a, b, base - sum)};
}

template <typename Real>
Pair<Real> normalized(Pair<Real> x) {
  return ordered_sum(x.high, x.low);
}

template <typename Real>
Pair<Real> operator+(Pair<Real> a, Pair<Real> b) {
  const Pair<Real> sum = exact_sum(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}

template <typename Real>
Pair<Real> operator*(Pair<Real> a, Real b) {
  const Pair<Real> product = exact_product(a.high, b);
  return {product.high, fma(a.low, b, product.low)};
}

template <typename Real>
Pair<Real> operator*(Pair<Real> a, Pair<Real> b) {
  const Pair<Real> product = a * b.high;
  return {product.high, fma(a.high, b.low, product.low)};
}

template <typename Real>
Pair<Real> operator/(Pair<Real> a, Pair<Real> b) {
  const Real inverse = 1.0 / b.high;
  const Real quotient = a.high * inverse;
  return {quotient, fma(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low) * inverse};
}

template <typename Real>
Pair<Real> square_root(Pair<Real> x) {
  const Real root = sqrt(x.high);
  return {root, select(root == 0.0, 0.0, (fma(-root, root, x.high) + x.low) / (root + root))};
}

}  // namespace craton::maths
