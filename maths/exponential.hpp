#pragma once

#include "maths/coefficients.hpp"
#include "maths/real.hpp"

// Exponentials, logarithms and what is made of them. Before its last rounding, each result is off by less than half of
// what the next argument adds to it. That makes it semi-monotonic, and exact wherever the true result is a double.
namespace craton::maths {

// Past this, e^x is zero or infinite.
inline constexpr double kExpLimit = 750;

// e^x as 2^k * e^rest, where |rest| <= ln 2 / 2.
template <typename Real>
struct Exponential {
  // k is biased by twice a double's bias, so that each half of it is a double's exponent.
  static constexpr double kBiasedShifter = kShifter + 2 * 1023;
  static constexpr double kOctaves = 1 / kLn2[0];

  Real shifted_k;
  Pair<Real> rest;

  explicit Exponential(Real x) : shifted_k(fma(x, kOctaves, kBiasedShifter)), rest{x} {
    const Real k = shifted_k - kBiasedShifter;
    rest = {fma(k, -kLn2[0], x), k * -kLn2[1]};
  }
  explicit Exponential(Pair<Real> x) : Exponential(x.high) { rest.low = rest.low + x.low; }

  // Adds a little to x, and rounds. One rounded sum always gets one k, whichever x it came from.
  Exponential plus_rounded(Real little) const {
    Exponential moved = *this;
    const Real sum = rest.high + little;
    const Real carry = select(sum >= kLn2[0] / 2, 1.0, select(sum < -kLn2[0] / 2, -1.0, 0.0));
    moved.shifted_k = shifted_k + carry;
    moved.rest = {fma(carry, -kLn2[0], sum), (moved.shifted_k - kBiasedShifter) * -kLn2[1]};
    return moved;
  }

  // e^rest - 1
  Pair<Real> excess() const {
    const Real r = rest.high;
    const Pair<Real> head = plus_product<Real>(r, 0.5 * r, r);
    const Real tail = fma(r * r * r, polynomial(r, kExp), head.low);
    return {head.high, fma(rest.low, head.high + tail, tail + rest.low)};
  }

  // e^rest; or e^rest - 1 plus another `one`, which is zero or at least a half in size.
  Pair<Real> mantissa(Real one = 1.0) const {
    const Pair<Real> over = excess();
    const Pair<Real> sum = ordered_sum(one, over.high);
    return {sum.high, sum.low + over.low};
  }

  // 2^-k, for k >= -1023; or, if that is less, something too small to matter.
  Real inverse_scale() const {
    return from_bits(to_bits(kShifter + 1023 - at_most<Real>(shifted_k - kBiasedShifter, 200)) << 52);
  }

  // x * 2^k. The first of the two steps is exact.
  Real scaled(Real x) const {
    const auto exponent = to_bits(shifted_k);
    const auto half = exponent >> 1;
    return x * from_bits(half << 52) * from_bits((exponent - half) << 52);
  }

  Real rounded() const { return scaled(mantissa().rounded()); }
};

// log x as k * ln 2 + log(1 + f), where 1 + f is within a factor of sqrt 2 of 1. For a positive, finite x.
template <typename Real>
struct Logarithm {
  Real k;
  Real f;

  static Logarithm of(Real x) {
    constexpr uint64_t kLeast = to_bits(0x1.6a09e667f3bcdp-1);
    const auto is_subnormal = x < 0x1p-1022;
    const auto bits = to_bits(x * select(is_subnormal, 0x1p54, 1.0)) + (to_bits(1.0) - kLeast);
    const Real bias = select(is_subnormal, kShifter + 1023 + 54, kShifter + 1023);
    return {from_bits(bits >> 52 | to_bits(kShifter)) - bias, from_bits((bits & ~to_bits(-kInfinity)) + kLeast) - 1.0};
  }

  // s, such that log(1 + f) = 2 atanh(s / 2).
  Pair<Real> series_argument() const {
    const Real inverse = 1.0 / fma(f, 0.5, 1.0);
    const Real s = f * inverse;
    return {s, fma(-0.5 * f, s, f - s) * inverse};
  }

  Pair<Real> plus_octaves(Pair<Real> x) const {
    const Real sum = fma(k, kLn2[0], x.high);
    return {sum, fma(k, kLn2[1], fma(k, kLn2[0], -sum) + x.high) + x.low};
  }

  // To about 58 bits, and not normalized.
  Pair<Real> value() const {
    const Pair<Real> s = series_argument();
    const Real square = s.high * s.high;
    return plus_octaves({s.high, fma(square, fma(s.high, polynomial(square, kLog), 0.25 * s.low), s.low)});
  }

  // To about 66 bits.
  Pair<Real> precise_value() const {
    const Pair<Real> s = series_argument();
    const Pair<Real> square = s * s;
    const Real rest = polynomial(square.high, kPreciseLog);
    Pair<Real> factor = plus_product<Real>(kThird[0] / 4, square.high, rest);
    factor.low = fma(square.low, rest, factor.low + kThird[1] / 4);
    const Pair<Real> tail = square * s * factor;
    const Pair<Real> sum = ordered_sum(s.high, tail.high);
    return plus_octaves({sum.high, sum.low + (s.low + tail.low)});
  }
};

// `logarithm` if x is positive and finite, and otherwise what any logarithm of x is.
template <typename Real>
Real in_log_domain(Real x, Real logarithm) {
  return select(x > 0.0, select(x == kInfinity, x, logarithm), select(x == 0.0, -kInfinity, kNaN));
}

template <typename Real>
Real exp(Real x) {
  return Exponential<Real>(clamp(x, -kExpLimit, kExpLimit)).rounded();
}

template <typename Real>
Real expm1(Real x) {
  const Exponential<Real> power(clamp(x, -40, kExpLimit));
  const Pair<Real> offset = exact_sum<Real>(1.0, -power.inverse_scale());
  const Pair<Real> sum = power.mantissa(offset.high);
  return select(abs(x) < 0x1p-54, x, power.scaled(sum.high + (sum.low + offset.low)));
}

template <typename Real>
Real log(Real x) {
  return in_log_domain(x, Logarithm<Real>::of(x).value().rounded());
}

template <typename Real>
Real log10(Real x) {
  return in_log_domain(x, (normalized(Logarithm<Real>::of(x).value()) * Pair<Real>::of(kLog10OfE)).rounded());
}

// Near 1 the sum would lose digits of x, but there x is itself the reduced argument.
template <typename Real>
Real log1p(Real x) {
  const Pair<Real> sum = exact_sum<Real>(1.0, x);
  Logarithm<Real> parts = Logarithm<Real>::of(sum.high);
  const auto is_near_one = parts.k == 0.0;
  parts.f = select(is_near_one, x, parts.f);
  const Pair<Real> logarithm = parts.value();
  const Real lost = select(is_near_one, 0.0, sum.low / sum.high);
  return select(abs(x) < 0x1p-54, x, in_log_domain(sum.high, logarithm.high + (logarithm.low + lost)));
}

// x^y, for an x that is not negative and a y that is not zero.
template <typename Real>
Real positive_power(Real x, Real y) {
  Pair<Real> logarithm = Logarithm<Real>::of(x).precise_value();
  logarithm.high = in_log_domain(x, logarithm.high);
  const Pair<Real> product = logarithm * y;
  const Real low = select(abs(product.high) < kExpLimit, product.low, 0.0);
  Exponential<Real> power(clamp(product.high, -kExpLimit, kExpLimit));
  // With a small y, the next x adds less than the error of e^rest. Only a rounded product then keeps the order.
  const Exponential<Real> coarse = power.plus_rounded(low);
  const auto is_small = abs(y) <= 0.125;
  power.shifted_k = select(is_small, coarse.shifted_k, power.shifted_k);
  power.rest = select(is_small, coarse.rest, Pair<Real>{power.rest.high, power.rest.low + low});
  return power.rounded();
}

// The two commonest exponents are set apart so that, where y is a constant, nothing else remains.
template <typename Real>
Real pow(Real x, Real y) {
  const Real magnitude = positive_power<Real>(abs(x), y);
  const Real of_whole = select(rint(0.5 * y) == 0.5 * y, magnitude, flip_sign(magnitude, to_bits(x)));
  const Real unsigned_infinity = select(x == -kInfinity, kInfinity, x);
  const Real general = select(rint(y) == y, of_whole, select(unsigned_infinity < 0.0, kNaN, magnitude));
  return select(y == 2.0, x * x, select(y == 0.5, sqrt(unsigned_infinity + 0.0), select(y == 0.0, 1.0, general)));
}

template <typename Real>
Real cbrt(Real x) {
  const Real magnitude = abs(x);
  const Pair<Real> third = normalized(Logarithm<Real>::of(magnitude).value()) * Pair<Real>::of(kThird);
  const Real root = flip_sign(Exponential<Real>(third).rounded(), to_bits(x));
  return select(magnitude < kInfinity, select(x == 0.0, x, root), x);
}

// (e^x + sign * e^-x) / 2, for an x that is not negative.
template <typename Real>
Real hyperbolic(Real x, double sign) {
  const Exponential<Real> power(at_most(x, kExpLimit));
  const Pair<Real> rising = normalized(power.mantissa());
  const Real scale = power.inverse_scale();
  return power.scaled(0.5 * (rising + Pair<Real>{sign * scale * scale} / rising).rounded());
}

template <typename Real>
Real sinh(Real x) {
  return select(abs(x) < 0x1p-27, x, flip_sign(hyperbolic<Real>(abs(x), -1), to_bits(x)));
}

template <typename Real>
Real cosh(Real x) {
  return hyperbolic<Real>(abs(x), 1);
}

// (e^2x - 1) / (e^2x + 1), with both sides divided by 2^k.
template <typename Real>
Real tanh(Real x) {
  const Exponential<Real> power(2.0 * at_most<Real>(abs(x), 20));
  const Pair<Real> rising = normalized(power.mantissa());
  const Pair<Real> one = {power.inverse_scale()};
  return select(abs(x) < 0x1p-27, x, flip_sign(((rising + -one) / (rising + one)).rounded(), to_bits(x)));
}

}  // namespace craton::maths
