// Holds the transcendental functions to Java's specification, with MPFR as the truth.
// CRATONVM_MATHS_SAMPLES sets the number of random arguments of each kind, for a longer run.

#include <gtest/gtest.h>
#include <mpfr.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "maths/functions.hpp"

namespace craton::maths {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

constexpr double kInfinity = INFINITY;
// Java allows 1 or more.
constexpr double kMostUlps = 0.8;

class Exact {
 public:
  explicit Exact(double value = 0) {
    mpfr_init2(value_, 128);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Exact(const Exact&) = delete;
  Exact& operator=(const Exact&) = delete;
  ~Exact() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }

 private:
  mpfr_t value_;
};

using Truth = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

template <auto kFunction>
int unary(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr /*unused*/, mpfr_rnd_t rounding) {
  return kFunction(result, x, rounding);
}

// Java differs from C where the base is 1 or -1, and the exponent is not finite.
int java_pow(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
  if (mpfr_number_p(y) != 0 || mpfr_cmpabs_ui(x, 1) != 0) return mpfr_pow(result, x, y, rounding);
  return mpfr_set_d(result, NAN, rounding);
}

struct Subject {
  std::string name;
  Truth truth;
  double reach;  // Arguments of most interest are within this of zero.
  bool is_semi_monotonic = true;
};

std::ostream& operator<<(std::ostream& out, const Subject& subject) { return out << subject.name; }

const Subject kSubjects[] = {
    {"exp", unary<mpfr_exp>, 750},
    {"expm1", unary<mpfr_expm1>, 750},
    {"log", unary<mpfr_log>, 100},
    {"log10", unary<mpfr_log10>, 100},
    {"log1p", unary<mpfr_log1p>, 100},
    {"pow", java_pow, 100},
    {"cbrt", unary<mpfr_cbrt>, 100, false},
    {"sinh", unary<mpfr_sinh>, 720, false},
    {"cosh", unary<mpfr_cosh>, 720, false},
    {"tanh", unary<mpfr_tanh>, 22, false},
    {"sin", unary<mpfr_sin>, 0x1p41},
    {"cos", unary<mpfr_cos>, 0x1p41},
    {"tan", unary<mpfr_tan>, 0x1p41},
    {"asin", unary<mpfr_asin>, 1},
    {"acos", unary<mpfr_acos>, 1},
    {"atan", unary<mpfr_atan>, 100},
    {"atan2", mpfr_atan2, 100},
    {"hypot", mpfr_hypot, 100},
};
static_assert(std::size(kSubjects) == kFunctionCount);

// The arguments with results of their own, and those at which a formula changes its ways.
std::vector<double> landmarks() {
  std::vector<double> values = {0, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, kInfinity, NAN, 0.4142, 1 / 0.4142, 3, 20, 40, 750};
  for (const int power : {-1000, -600, -400, -54, -53, -27, -3, -1, 0, 1, 40, 52, 53, 100, 500}) {
    values.push_back(std::ldexp(1, power));
  }
  for (const double octaves : {0.5, 1.5, 2.5, 53.5, 1022.0, 1024.0, 1025.0, 1075.0}) values.push_back(octaves * ln2);
  for (const double turns : {0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0}) values.push_back(turns * pi);
  for (const double root : {std::sqrt(0.5), std::sqrt(2.0)}) values.insert(values.end(), {root, root - 1});
  values.insert(values.end(), {std::sin(std::atan(0.4142)), std::cos(std::atan(0.4142))});
  values.push_back(std::ldexp(6381956970095103, 797));  // The double that is nearest to a multiple of pi / 2.
  for (const double value : std::vector(values)) values.push_back(-value);
  return values;
}

class Maths : public testing::TestWithParam<Subject> {
 protected:
  struct Point {
    double x;
    double y;
  };

  double at(Point point) const { return function_.fastest(point.x, point.y); }

  static void truth_at(Point point, Exact& result) {
    GetParam().truth(result.get(), Exact(point.x).get(), Exact(point.y).get(), MPFR_RNDN);
  }

  // Infinite where a NaN, an infinity or a sign is wrong, or where the truth is a double and the result is another.
  double error_at(Point point) const {
    Exact truth;
    truth_at(point, truth);
    const double nearest = mpfr_get_d(truth.get(), MPFR_RNDN);
    const double result = at(point);
    if (std::isnan(nearest) || std::isnan(result)) return std::isnan(nearest) == std::isnan(result) ? 0 : kInfinity;
    if (std::signbit(nearest) != std::signbit(result)) return kInfinity;
    if (std::isinf(nearest) || mpfr_cmp_d(truth.get(), nearest) == 0) return result == nearest ? 0 : kInfinity;
    const mpfr_exp_t unit = std::max<mpfr_exp_t>(mpfr_get_exp(truth.get()) - 53, -1074);
    mpfr_sub_d(truth.get(), truth.get(), result, MPFR_RNDN);
    mpfr_mul_2si(truth.get(), truth.get(), -unit, MPFR_RNDN);
    return std::abs(mpfr_get_d(truth.get(), MPFR_RNDN));
  }

  std::vector<Point> points() {
    std::vector<Point> all;
    const std::vector<double> special = landmarks();
    for (const double x : special) {
      for (const double y : function_.arity == 2 ? special : std::vector{0.0}) all.push_back({x, y});
    }
    const char* setting = std::getenv("CRATONVM_MATHS_SAMPLES");
    for (int left = setting != nullptr ? std::stoi(setting) : 300; left > 0; --left) {
      const double reach = GetParam().reach;
      all.push_back({std::bit_cast<double>(random_()), std::bit_cast<double>(random_())});
      all.push_back({within(reach), within(reach)});
      all.push_back({within(1), within(1)});
      all.push_back({within(4), std::rint(within(30))});
      all.push_back({small(), small()});
      all.push_back({std::rint(within(3)) + small(), within(1)});
      all.push_back({std::rint(within(reach) * small()) * pi / 2, within(1)});
      const double any = std::abs(std::bit_cast<double>(random_()));
      all.push_back({any, any * small()});
      for (const double base : {any, 1 + within(0.5), 1 + small()}) all.push_back({base, within(750) / std::log(base)});
      all.push_back({any, small()});
    }
    return all;
  }

  // Walks over the doubles around a point. Wherever the results turn round, the truth must do so too.
  void expect_order_along(Point point, double Point::* argument) const {
    constexpr int kSteps = 32;
    for (int step = 0; step < kSteps / 2; ++step) point.*argument = std::nextafter(point.*argument, -kInfinity);
    int direction = 0;
    for (int step = 0; step < kSteps; ++step) {
      const Point before = point;
      point.*argument = std::nextafter(point.*argument, kInfinity);
      const int change = static_cast<int>(at(point) > at(before)) - static_cast<int>(at(point) < at(before));
      if (change == 0 || change == direction) continue;
      Exact from;
      Exact to;
      truth_at(before, from);
      truth_at(point, to);
      ASSERT_GT(mpfr_cmp(to.get(), from.get()) * change, 0) << std::hexfloat << point.x << ", " << point.y;
      direction = change;
    }
  }

  // Where a function is flat, nearly all neighbours have one result. This finds two that do not, if they are near.
  Point next_step(Point point, double Point::* argument) const {
    Point beyond = point;
    beyond.*argument *= 2;
    const double start = at(point);
    for (int halving = 0; halving < 54; ++halving) {
      Point middle = point;
      middle.*argument = std::midpoint(point.*argument, beyond.*argument);
      (at(middle) == start ? point : beyond) = middle;
    }
    return point;
  }

  double within(double reach) { return std::uniform_real_distribution(-reach, reach)(random_); }
  double small() { return std::ldexp(within(1), -static_cast<int>(random_() % 60)); }

  const Function& function_ = *find_function(GetParam().name);
  std::mt19937_64 random_{1};
};

TEST_P(Maths, IsAccurateAndRightInTheSpecialCases) {
  double worst = 0;
  for (const Point point : points()) {
    const double error = error_at(point);
    ASSERT_LT(error, kMostUlps) << std::hexfloat << point.x << ", " << point.y << " gives " << at(point);
    worst = std::max(worst, error);
  }
  std::cout << GetParam() << ": at most " << worst << " ulp\n";
}

TEST_P(Maths, GivesTheSameWithoutFmaInstructions) {
  for (const Point point : points()) {
    const double portable = function_.portable(point.x, point.y);
    if (std::isnan(portable) && std::isnan(at(point))) continue;
    ASSERT_EQ(std::bit_cast<uint64_t>(portable), std::bit_cast<uint64_t>(at(point))) << point.x << ", " << point.y;
  }
}

class MonotonicMaths : public Maths {};

TEST_P(MonotonicMaths, NeverTurnsAgainstTheTruth) {
  for (const Point point : points()) {
    for (const auto argument : {&Point::x, &Point::y}) {
      ASSERT_NO_FATAL_FAILURE(expect_order_along(point, argument));
      ASSERT_NO_FATAL_FAILURE(expect_order_along(next_step(point, argument), argument));
      if (function_.arity == 1) break;
    }
  }
}

std::vector<Subject> semi_monotonic_subjects() {
  std::vector<Subject> subjects(std::begin(kSubjects), std::end(kSubjects));
  std::erase_if(subjects, [](const Subject& subject) { return !subject.is_semi_monotonic; });
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(, Maths, testing::ValuesIn(kSubjects), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, MonotonicMaths, testing::ValuesIn(semi_monotonic_subjects()),
                         testing::PrintToStringParamName());

// Here one power of two gives way to the next, while hundreds of bases in a row have nearly the same power.
TEST(SmallPowers, KeepTheirOrderBetweenOctaves) {
  const auto pow = find_function("pow")->fastest;
  for (int octave = -120; octave < 120; ++octave) {
    for (const double logarithm : {682.5, 690.1, 700.0}) {
      const double y = std::abs(octave + 0.5) * ln2 / logarithm;
      const auto middle = std::bit_cast<uint64_t>(std::exp(std::copysign(logarithm, octave)));
      for (uint64_t x = middle - 2000; x < middle + 2000; ++x) {
        ASSERT_LE(pow(std::bit_cast<double>(x), y), pow(std::bit_cast<double>(x + 1), y)) << x << ", " << y;
      }
    }
  }
}

TEST(ExactMaths, PowersOfIntegersAndTheirInverses) {
  const auto call = [](std::string_view name, double x, double y = 0) { return find_function(name)->fastest(x, y); };
  for (int base = -1000; base <= 1000; ++base) {
    double power = base;
    for (int exponent = 1; exponent < 1024 && std::isfinite(power); ++exponent) {
      ASSERT_EQ(call("pow", base, exponent), power) << base << " ^ " << exponent;
      if (std::fma(power, base, -(power * base)) != 0 || std::abs(base) < 2) break;
      power *= base;
    }
    EXPECT_EQ(call("cbrt", base * base * base), base);
  }
  for (int exponent = -307; exponent <= 308; ++exponent) {
    EXPECT_EQ(call("log10", std::stod("1e" + std::to_string(exponent))), exponent);
  }
}

}  // namespace
}  // namespace craton::maths
