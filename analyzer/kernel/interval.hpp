#pragma once

#include <cstdint>

#include "ir/core/op.hpp"

namespace craton::analyzer {

// The values that an Int or a Long can have, both ends included. It is empty where the code cannot run.
struct Interval {
  int64_t low = INT32_MIN;
  int64_t high = INT32_MAX;

  static constexpr Interval none() { return {0, -1}; }
  static constexpr Interval any_long() { return {INT64_MIN, INT64_MAX}; }
  // Every int, unless both ends are ints: a result that may have wrapped can be anything.
  static constexpr Interval wrapping(int64_t low, int64_t high) {
    return low < INT32_MIN || high > INT32_MAX ? Interval{} : Interval{low, high};
  }
  bool empty() const { return low > high; }
};

Interval hull(Interval a, Interval b);
Interval intersection(Interval a, Interval b);

// For Int arithmetic with one or two operands; a unary op ignores `b`, which must not be empty.
Interval apply(ir::Op op, Interval a, Interval b);

// The same for Longs. A shift's `b` is an Int.
Interval apply_to_longs(ir::Op op, Interval a, Interval b);
// The Ints that those Longs are cast to.
Interval low_words(Interval longs);

// The part of `a` for which `a <condition> b` can hold.
Interval refine(Interval a, ir::Condition condition, Interval b);

// Stands for the trips of a loop that makes more than an int can count, or wraps its counter.
inline constexpr int64_t kUncounted = int64_t{1} << 40;

// How many of first, first + step, ... pass `<condition> bound` before one fails. `type` is the counter's.
int64_t count_trips(int64_t first, int64_t step, ir::Condition condition, int64_t bound, ir::Type type);

}  // namespace craton::analyzer
