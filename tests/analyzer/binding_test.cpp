#include "analyzer/bind/binding.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "analyzer/admit/judge.hpp"
#include "analyzer/bind/overlap.hpp"
#include "analyzer/kernel/interval.hpp"
#include "tests/ir/classes.hpp"

namespace craton::analyzer {
namespace {

// A made-up reference: the array's letter above its length.
constexpr int64_t array(char letter, int32_t length) { return int64_t{letter} << 32 | length; }
int32_t length_of(uint64_t reference) { return static_cast<int32_t>(reference); }

class Entry {
 public:
  Entry(std::string_view method, const std::vector<int64_t>& values) : slots(values.begin(), values.end()) {
    static const harness::OwnedClass file = harness::compiled_class("analyzer", "Guards");
    plans = std::get<Eligible>(*judge(*file, harness::method_of(*file, method), {})).nests[0].plans;
    slots.resize(16);
  }

  Frame frame() { return {slots, length_of}; }

  std::vector<uint64_t> slots;
  std::vector<KernelPlan> plans;
};

// As in "4x2 a<0..8 b>0..8 =0+8": a is read, b is written, and in one run of 8 from 0. A ? stands for a mask.
std::string summary(const Binding& binding, uint32_t dimensions) {
  std::string text = std::to_string(binding.grid.trips[0]);
  for (uint32_t d = 1; d < dimensions; ++d) text += fmt::format("x{}", binding.grid.trips[d]);
  for (const Buffer& buffer : binding.buffers) {
    text += buffer.reference == 0 ? " null" : fmt::format(" {:c}", buffer.reference >> 32);
    if (!buffer.read.empty()) text += fmt::format("<{}..{}", buffer.read.begin, buffer.read.end);
    if (!buffer.written.empty()) text += fmt::format(">{}..{}", buffer.written.begin, buffer.written.end);
    if (buffer.masked) text += "?";
    for (const Pattern& pattern : buffer.patterns) {
      text += fmt::format(" ={}+{}", pattern.first, pattern.run);
      for (const auto [stride, count] : pattern.axes) text += fmt::format(",{}*{}", count, stride);
    }
  }
  return text;
}

// The first plan that binds, or the first guard that fails.
std::string outcome(Entry entry) {
  for (const KernelPlan& plan : entry.plans) {
    const Result<Binding> binding = bind_plan(plan, entry.frame());
    if (binding)
      return summary(*binding, plan.dimensions) + (plan.may_fault ? " checked" : "") +
             (plan.may_alias ? " aliased" : "");
  }
  return bind_plan(entry.plans.back(), entry.frame()).error().message;
}

TEST(Guards, DecideOnTheNumbersOfEachCall) {
  constexpr int64_t a = array('a', 100);
  constexpr int64_t b = array('b', 100);
  constexpr int64_t c = array('c', 100);
  const std::string no_grid = "a loop makes no iteration, or wraps its counter";
  const auto collision = [](std::string_view name, int line, std::string_view verb, int other_line) {
    return fmt::format("one iteration may write an element of {} at Guards.java:{} that another {} at Guards.java:{}",
                       name, line, verb, other_line);
  };
  const auto outside = [](std::string_view name, int line, std::string_view span, int length = 100) {
    return fmt::format("the subscript of {} at Guards.java:{} may be out of bounds: it spans {}, and the length is {}",
                       name, line, span, length);
  };
  const std::tuple<const char*, std::vector<int64_t>, std::string> cases[] = {
      {"copy", {a, b, 0, 100, 1, 0}, "100 a<0..100 b>0..100 =0+100"},
      {"copy", {a, b, 1, 100, 7, 5}, "14 a<5..97 b>6..98 =6+1,14*7"},
      {"copy", {a, b, 1, 100, 1, 0}, outside("to", 4, "1 to 100")},
      {"copy", {a, b, 1, 99, 1, -1}, outside("from", 4, "-1 to 98")},
      {"copy", {0, b, 0, 100, 1, 0}, "from is null"},
      {"copy", {0, b, 0, 0, 1, 0}, no_grid},
      {"copy", {a, b, 0, 100, 0, 0}, no_grid},
      {"copy", {a, b, 0, 100, -1, 0}, no_grid},
      {"copy", {a, b, 0, 100, INT32_MAX, 1}, no_grid},
      {"copy", {a, a, 0, 100, 1, 0}, "100 a<0..100>0..100 =0+100 aliased"},
      {"copy", {a, a, 50, 50, 1, 0}, "50 a<0..50>50..100 =50+50 aliased"},
      {"copy", {a, a, 49, 50, 1, 0}, collision("to", 4, "reads", 4)},
      {"copy", {a, a, 1, 99, 2, 0}, "50 a<0..99>1..100 =1+1,50*2 aliased"},
      {"copy", {a, a, -2, 99, 2, 2}, collision("to", 4, "reads", 4)},
      {"inclusive", {a, INT32_MAX - 10, INT32_MAX - 1, INT32_MAX - 10}, "10 a>0..10 =0+10"},
      {"inclusive", {a, INT32_MAX - 10, INT32_MAX, INT32_MAX - 10}, no_grid},
      {"inclusive", {a, INT32_MAX, INT32_MIN + 4, INT32_MIN}, "5 a>1..6 =1+5"},
      {"tile", {a, 10, 10, 10}, "10x10 a>0..100 =0+100"},
      {"tile", {a, 10, 8, 10}, "10x8 a>0..98 =0+8,10*10"},
      {"tile", {a, 9, 11, 10}, collision("out", 13, "writes", 13)},
      {"tile", {a, 1, 11, 0}, "1x11 a>0..11 =0+11"},
      {"scaled", {a, 25, 1}, "25 a>3..100 =3+1,25*4"},
      {"scaled", {a, 25, 1 << 30}, collision("out", 18, "writes", 18)},
      {"scaled", {a, 25, (1 << 30) + 1}, "25 a>3..100 =3+1,25*4"},
      {"scaled", {a, 25, 1 << 28}, outside("out", 18, "-2147483648 to 2147483647")},
      {"channels", {a, 50, 2}, "50 a>0..100 =0+100"},
      {"channels", {a, 30, 3}, "30 a>0..89 =0+2,30*3"},
      {"channels", {a, 30, 1}, collision("out", 23, "writes", 24)},
      {"branches", {a, b, c, 100}, "100 a<0..100 b>0..100 =0+100 c>0..100?"},
      {"branches", {a, b, array('c', 40), 100}, "100 a<0..100 b>0..100 =0+100 c>0..40? checked aliased"},
      {"branches", {a, array('b', 40), c, 100}, outside("either", 31, "0 to 99", 40)},
      {"edges", {a, b, 100}, "100 a<0..100 b>0..100 =0+100"},
      {"lookUp", {a, array('t', 1000), b}, "100 a<0..100 t<0..256 b>0..100 =0+100"},
      {"lookUp", {a, array('t', 200), b}, "100 a<0..100 t<0..200 b>0..100 =0+100 checked"},
      {"optional", {a, b}, "100 a<0..100 b>0..100 =0+100"},
      {"optional", {0, b}, "100 null b>0..100 =0+100"},
      {"reverse", {a, 100, 50}, "50 a<0..100>0..100 =0+100"},
      {"reverse", {a, 100, 51}, collision("a", 54, "reads", 54)},
      {"blocks", {a, 100, 16, 16}, "7 a>0..100?"},
      {"blocks", {a, 100, 16, 17}, collision("out", 62, "writes", 62)},
      {"shorter", {a, b}, "99 a<0..99 b>1..100 =1+99"},
      {"shorter", {array('a', 40), b}, "40 a<0..40 b>1..41 =1+40"},
      {"shorter", {a, 0}, no_grid},
      {"eliminate", {a, 10, 3, 4, 4}, "6x6 a<34..100>44..100 =44+6,6*10"},
      {"eliminate", {a, 10, 3, 3, 3}, collision("a", 68, "reads", 68)},
      {"symmetric", {a, 10, 10}, "10 a<0..100>0..100?"},
      {"symmetric", {a, 10, 9}, collision("m", 86, "reads", 86)},
      {"pastDiagonal", {a, 9, 10}, collision("m", 92, "reads", 92)},
      {"histogram", {a, b}, "100 a<0..100 b<0..64>0..64"},
      {"histogram", {a, a}, "bins and keys are the same array"},
      {"clamped", {a, 10, 10, b}, "10 b<0..10 a>0..100?"},
  };
  for (const auto& [method, slots, expected] : cases) EXPECT_EQ(outcome(Entry(method, slots)), expected) << method;
}

TEST(Guards, CoverRunningCursors) {
  EXPECT_EQ(outcome({"cursors", {array('a', 100), array('b', 100), 4, 10, 30}}), "4x10 b<0..40>0..40 =0+40 a<0..30");
}

TEST(Prefix, CoversTheFirstRowsOnly) {
  Entry entry("tile", {array('a', 100), 10, 8, 10});
  EXPECT_EQ(summary(bind_prefix(entry.plans[0], entry.frame(), 3), 2), "3x8 a>0..28 =0+8,3*10");
}

TEST(Advance, MovesEveryInductionAndFoldsEveryReduction) {
  Entry entry("carries", {array('a', 100), 10, INT32_MIN + 1, -5, INT64_MAX});
  EXPECT_EQ(measure(entry.plans[0], entry.frame())->points, 90);
  advance(entry.plans[0], entry.frame(), 20, std::array<ir::Bits, 2>{-4, 2});
  const std::vector<int64_t> slots(entry.slots.begin() + 1, entry.slots.begin() + 5);
  EXPECT_EQ(slots, (std::vector<int64_t>{30, INT32_MAX - 58, -5, INT64_MIN + 1}));
}

TEST(Advance, ComputesALastValueThatTheKernelNeverSees) {
  Entry entry("iterates", {array('a', 100), 90, 10, -1});
  EXPECT_TRUE(entry.plans[0].reductions.empty());
  advance(entry.plans[0], entry.frame(), 20, {});
  EXPECT_EQ(std::pair(entry.slots[2], entry.slots[3]), std::pair(uint64_t{30}, uint64_t{29}));
}

class Dice {
 public:
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(engine_() % (high - low + 1)); }
  // A small number, or one near where ints wrap.
  int64_t corner() {
    const int64_t centres[] = {0, 0, 32, INT32_MIN, 1 << 16, 1 << 30};
    return static_cast<int32_t>(centres[between(0, 5)] + between(-9, 9));
  }
  Interval interval() {
    const int64_t end = corner();
    return hull({end, end}, between(0, 3) == 0 ? Interval::none() : Interval{corner(), corner()});
  }
  int64_t member(Interval of) {
    return between(0, 1) == 0 ? between(of.low, of.high) : between(0, 1) == 0 ? of.low : of.high;
  }

 private:
  std::mt19937_64 engine_{1};
};

TEST(Intervals, HoldEveryResult) {
  using enum ir::Op;
  Dice dice;
  for (int round = 0; round < 20000; ++round) {
    const Interval a = dice.interval();
    const Interval b = dice.interval();
    const ir::Bits operands[] = {dice.member(a), dice.member(b)};
    const auto holds = [](Interval interval, int64_t value) { return interval.low <= value && value <= interval.high; };
    for (const ir::Op op : {Add, Sub, Mul, Div, Rem, Neg, Shl, Shr, Ushr, And, Or, Xor, Min, Max, Abs}) {
      ASSERT_TRUE(holds(apply(op, a, b), ir::evaluate({op, ir::Type::Int, ir::Type::Int}, operands)))
          << info(op).text << " " << operands[0] << " " << operands[1];
    }
    const int64_t condition = dice.between(0, 5);
    if (ir::evaluate({Compare, ir::Type::Bool, ir::Type::Int, condition}, operands) != 0) {
      ASSERT_TRUE(holds(refine(a, static_cast<ir::Condition>(condition), b), operands[0]));
    }
  }
}

TEST(Intervals, HoldEveryResultOfLongs) {
  using enum ir::Op;
  Dice dice;
  const auto corner = [&] {
    const uint64_t centres[] = {0, 0, uint64_t{1} << 32, uint64_t{1} << 62, uint64_t{1} << 63};
    return static_cast<int64_t>(centres[dice.between(0, 4)] + dice.corner());
  };
  const auto around = [&](int64_t member) {
    const auto end = [&] { return dice.between(0, 1) == 0 ? member ^ dice.between(0, 31) : corner(); };
    return dice.between(0, 2) == 0 ? Interval{member, member} : hull(Interval{member, member}, {end(), end()});
  };
  const auto holds = [](Interval interval, int64_t value) { return interval.low <= value && value <= interval.high; };
  for (int round = 0; round < 20000; ++round) {
    const ir::Bits operands[] = {corner(), corner()};
    const Interval a = around(operands[0]);
    const Interval b = around(operands[1]);
    for (const ir::Op op : {Add, Sub, Mul, Div, Rem, Neg, Shl, Shr, Ushr, And, Min, Max}) {
      ASSERT_TRUE(holds(apply_to_longs(op, a, b), ir::evaluate({op, ir::Type::Long, ir::Type::Long}, operands)))
          << info(op).text << " " << operands[0] << " " << operands[1];
    }
    ASSERT_TRUE(holds(low_words(a), static_cast<int32_t>(operands[0])));
    const int64_t condition = dice.between(0, 5);
    if (ir::evaluate({Compare, ir::Type::Bool, ir::Type::Long, condition}, operands) != 0) {
      ASSERT_TRUE(holds(refine(a, static_cast<ir::Condition>(condition), b), operands[0]));
    }
  }
}

TEST(Trips, AreThoseOfRunningTheLoop) {
  Dice dice;
  for (int round = 0; round < 20000; ++round) {
    const int64_t first = dice.corner();
    const int64_t bound = static_cast<int32_t>(first + dice.between(-30, 30));
    const int64_t step = dice.corner();
    const int64_t condition = dice.between(1, 5);
    int64_t trips = 0;
    bool wrapped = false;
    for (int64_t i = first; trips < 100 && !wrapped; ++trips) {
      if (ir::evaluate({ir::Op::Compare, ir::Type::Bool, ir::Type::Int, condition}, std::array{i, bound}) == 0) break;
      i += step;
      wrapped = i != static_cast<int32_t>(i);
    }
    const int64_t counted = count_trips(first, step, static_cast<ir::Condition>(condition), bound, ir::Type::Int);
    ASSERT_EQ(wrapped ? counted : std::min<int64_t>(counted, 100), wrapped ? kUncounted : trips)
        << first << " " << step << " " << condition << " " << bound;
  }
}

// The grid points that reach each element.
std::multimap<int64_t, int64_t> enumerate(const Lattice& lattice, const Grid& grid) {
  std::multimap<int64_t, int64_t> reached;
  for (int64_t point = 0; point < grid.points; ++point) {
    const int64_t at = lattice.origin + point / grid.trips[1] * lattice.grid_strides[0] +
                       point % grid.trips[1] * lattice.grid_strides[1];
    for (int64_t i = 0; i < lattice.own_axes[0].count; ++i) reached.emplace(at + i * lattice.own_axes[0].stride, point);
  }
  return reached;
}

TEST(Overlap, MissesNoCollisionAndIsExactForEqualStrides) {
  Dice dice;
  int independent = 0;
  for (int round = 0; round < 20000; ++round) {
    Grid grid = {{dice.between(1, 4), dice.between(1, 4), 1}};
    grid.points = grid.trips[0] * grid.trips[1];
    const auto lattice = [&] {
      return Lattice{dice.between(-9, 9),
                     {dice.between(-20, 20), dice.between(-5, 5), 0},
                     {{dice.between(-7, 7), dice.between(1, 3)}}};
    };
    const Lattice a = lattice();
    Lattice b = lattice();
    if (round % 2 == 0) b.grid_strides = a.grid_strides;

    const std::multimap<int64_t, int64_t> by_b = enumerate(b, grid);
    bool collides = false;
    for (const auto& [element, point] : enumerate(a, grid)) {
      for (auto [at, end] = by_b.equal_range(element); at != end; ++at) collides |= at->second != point;
    }
    if (collides || round % 2 == 0) {
      ASSERT_EQ(may_collide(a, b, grid), collides) << "round " << round;
    }
    independent += collides ? 0 : 1;
  }
  EXPECT_GT(independent, 5000);
}

TEST(Overlap, MissesNoDependenceThatAWavefrontWouldBreak) {
  Dice dice;
  int allowed_despite_collisions = 0;
  for (int round = 0; round < 20000; ++round) {
    Grid grid = {{dice.between(1, 4), dice.between(1, 6), 1}};
    grid.points = grid.trips[0] * grid.trips[1];
    const auto skew = static_cast<int32_t>(dice.between(0, 2));
    const Lattice a = {0, {dice.between(-12, 12), dice.between(-2, 2), 0}, {{dice.between(-3, 3), dice.between(1, 2)}}};
    Lattice b = a;
    b.origin = dice.between(-14, 14);
    if (round % 8 == 0) ++b.grid_strides[round % 16 / 8];

    const std::multimap<int64_t, int64_t> by_b = enumerate(b, grid);
    bool collides = false;
    bool breaks = false;
    for (const auto& [element, point] : enumerate(a, grid)) {
      for (auto [at, end] = by_b.equal_range(element); at != end; ++at) {
        const auto [first, second] = std::minmax(point, at->second);
        const auto shifted = [&](int64_t each) { return each % grid.trips[1] + skew * (each / grid.trips[1]); };
        collides |= first != second;
        breaks |= shifted(second) < shifted(first);
      }
    }
    const bool is_refused = may_collide_backwards(a, b, grid, skew);
    ASSERT_TRUE(is_refused || !breaks) << "round " << round;
    allowed_despite_collisions += collides && !is_refused ? 1 : 0;
  }
  EXPECT_GT(allowed_despite_collisions, 1000);
}

}  // namespace
}  // namespace craton::analyzer
