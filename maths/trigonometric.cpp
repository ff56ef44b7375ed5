#include "maths/trigonometric.hpp"

namespace craton::maths {
namespace {

using Wide = unsigned __int128;

// The 64 bits of the table that start at `position`.
Wide table_bits(int position) {
  const Wide both = Wide{kTwoOverPi[position / 64]} << 64 | kTwoOverPi[position / 64 + 1];
  return both << position % 64 >> 64;
}

}  // namespace

// Payne and Hanek's method. x is an integer times a power of two, so the early bits of 2 / pi add only whole turns to
// their product. The next 192 are enough, as no double comes closer than 2^-61 to a multiple of pi / 2.
Angle<double> reduce_huge_angle(double x) {
  const uint64_t integer = (to_bits(x) & ~to_bits(-kInfinity)) | uint64_t{1} << 52;
  const int exponent = static_cast<int>(to_bits(x) >> 52) - 1075;
  const int first = 62 + exponent;
  // In right angles, with two bits before the point.
  const Wide product = (integer * table_bits(first) << 64) + integer * table_bits(first + 64) +
                       (integer * table_bits(first + 128) >> 64);
  const __int128 fraction = static_cast<__int128>(product << 2) >> 2;
  const auto high = static_cast<double>(fraction);
  const Pair<double> rest = {high, static_cast<double>(fraction - static_cast<__int128>(high))};
  return {static_cast<uint64_t>((product - fraction) >> 126), rest * 0x1p-126 * Pair<double>::of(kHalfPi)};
}

}  // namespace craton::maths
