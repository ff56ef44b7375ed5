#pragma once

#include <type_traits>

#include "maths/coefficients.hpp"
#include "maths/real.hpp"

// From angles to ratios and back, to the standard of exponential.hpp.
namespace craton::maths {

// Below this, three doubles of pi / 2 reduce an angle well enough.
inline constexpr double kHugeAngle = 0x1p40;

// So many right angles, and a rest of at most half of one.
template <typename Real>
struct Angle {
  decltype(to_bits(std::declval<Real>())) quadrant;  // Only its two lowest bits count.
  Pair<Real> rest;

  Pair<Real> rest_cosine_head() const { return plus_product<Real>(1.0, -0.5 * rest.high, rest.high); }

  Pair<Real> rest_sine() const {
    const Pair<Real> square = exact_product(rest.high, rest.high);
    const Pair<Real> cube = square * rest.high;
    const Pair<Real> head = plus_product<Real>(rest.high, cube.high, -1.0 / 6);
    const Real small = fma(rest.low, rest_cosine_head().high, fma(cube.low, -1.0 / 6, head.low));
    return {head.high, fma(cube.high * square.high, polynomial(square.high, kSin), small)};
  }

  Pair<Real> rest_cosine() const {
    const Real square = rest.high * rest.high;
    const Pair<Real> head = rest_cosine_head();
    return {head.high, fma(square * square, polynomial(square, kCos), fma(-rest.low, rest.high, head.low))};
  }

  // Chooses by a mask, because a CPU cannot predict the quadrant.
  Real sine() const {
    const auto is_odd = -(quadrant & 1);
    const auto even = to_bits(rest_sine().rounded());
    return flip_sign(from_bits(even ^ ((even ^ to_bits(rest_cosine().rounded())) & is_odd)), quadrant << 62);
  }
};

Angle<double> reduce_huge_angle(double x);

// For an x that is not negative. A huge one needs a table, so recorded code only checks that it has none.
template <typename Real>
Angle<Real> reduce_angle(Real x) {
  const auto is_modest = select(x < kInfinity, x, 0.0) < kHugeAngle;
  if constexpr (std::is_same_v<Real, double>) {
    if (!is_modest) [[unlikely]]
      return reduce_huge_angle(x);
  } else {
    require(is_modest);
  }
  constexpr double kRightAngles = 1 / kHalfPi[0];
  const Real shifted = fma(x, kRightAngles, kShifter);
  const Real count = shifted - kShifter;
  // `first` is a multiple of the next product's ulp, so both it and `first - high` are exact.
  const Real first = fma(count, -kHalfPi[0], x);
  const Real high = first - count * kHalfPi[1];
  return {to_bits(shifted), {high, fma(count, -kHalfPi[2], fma(count, -kHalfPi[1], first - high))}};
}

template <typename Real>
Real sin(Real x) {
  return flip_sign(reduce_angle<Real>(abs(x)).sine(), to_bits(x));
}

template <typename Real>
Real cos(Real x) {
  Angle<Real> angle = reduce_angle<Real>(abs(x));
  angle.quadrant = angle.quadrant + 1;
  return angle.sine();
}

template <typename Real>
Real tan(Real x) {
  const Angle<Real> angle = reduce_angle<Real>(abs(x));
  const Pair<Real> sine = normalized(angle.rest_sine());
  const Pair<Real> cosine = normalized(angle.rest_cosine());
  const auto is_even = (angle.quadrant & 1) == 0;
  const Pair<Real> ratio = select(is_even, sine, cosine) / select(is_even, cosine, sine);
  return flip_sign(ratio.rounded(), to_bits(x) ^ angle.quadrant << 63);
}

// The angle of the point (x * direction, y), where neither x nor y is negative, and the direction is 1 or -1.
// It is the nearest multiple of pi / 4, plus the arc tangent of what a rotation by that leaves.
template <typename Real>
Real polar_angle(Pair<Real> y, Pair<Real> x, Real direction) {
  constexpr double kSlope = 0.4142;  // tan(pi / 8)
  const auto is_flat = y.high < kSlope * x.high;
  const auto is_steep = x.high < kSlope * y.high;
  const Pair<Real> t =
      select(is_flat, y, select(is_steep, -x, y + -x)) / select(is_flat, x, select(is_steep, y, y + x));
  const Real square = t.high * t.high;
  const Real tail = fma(square, fma(t.high, polynomial(square, kAtan), -t.low), t.low);
  // The first part of pi / 2 ends in zeros, so its product is exact.
  const Real right_angles = fma(select(is_flat, -1.0, select(is_steep, 0.0, -0.5)), direction, 1.0);
  const Pair<Real> head = ordered_sum<Real>(right_angles * kHalfPi[0], t.high * direction);
  return head.high + fma(tail, direction, fma(right_angles, kHalfPi[1], head.low));
}

// sqrt(1 - x^2)
template <typename Real>
Pair<Real> other_leg(Real x) {
  const Pair<Real> square = exact_product(x, x);
  const Pair<Real> difference = ordered_sum<Real>(1.0, -square.high);
  return square_root(ordered_sum<Real>(difference.high, difference.low - square.low));
}

template <typename Real>
Real asin(Real x) {
  return flip_sign(polar_angle<Real>({abs(x)}, other_leg(x), 1.0), to_bits(x));
}

template <typename Real>
Real acos(Real x) {
  return polar_angle<Real>(other_leg(x), {abs(x)}, flip_sign<Real>(1.0, to_bits(x)));
}

template <typename Real>
Real atan(Real x) {
  return flip_sign(polar_angle<Real>({at_most<Real>(abs(x), 0x1p100)}, {1.0}, 1.0), to_bits(x));
}

// The scale keeps sums from overflowing and remainders from underflowing. Beside an infinity, all else is zero.
template <typename Real>
Real atan2(Real y, Real x) {
  const Real larger = select(abs(y) > abs(x), abs(y), abs(x));
  const Real scale = select(larger < 0x1p500, 0x1p200, select(larger < kInfinity, 0x1p-8, 0.0));
  const auto scaled = [&](Real side) -> Real { return select(abs(side) == kInfinity, 1.0, abs(side) * scale); };
  const Real across = select(larger == 0.0, 1.0, scaled(x));
  return flip_sign(polar_angle<Real>({scaled(y)}, {across}, flip_sign<Real>(1.0, to_bits(x))), to_bits(y));
}

template <typename Real>
Real hypot(Real x, Real y) {
  const auto is_tall = abs(y) > abs(x);
  const Real larger = abs(select(is_tall, y, x));
  const Real smaller = select(is_tall, x, y);
  const auto by_size = [&](double if_huge) -> Real {
    return select(larger > 0x1p500, if_huge, select(larger < 0x1p-400, 1 / if_huge, 1.0));
  };
  const Real scale = by_size(0x1p-600);
  const auto square = [&](Real side) { return exact_product<Real>(side * scale, side * scale); };
  const Real length = square_root(square(larger) + square(smaller)).rounded() * by_size(0x1p600);
  return select(abs(x) == kInfinity, kInfinity, select(abs(y) == kInfinity, kInfinity, length));
}

}  // namespace craton::maths
