#include "analyzer/kernel/interval.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "ir/core/constant.hpp"

namespace craton::analyzer {
namespace {

using ir::Condition;
using ir::Op;

Interval spanning(std::initializer_list<int64_t> corners) {
  return Interval::wrapping(std::min(corners), std::max(corners));
}

Interval divide(Op op, Interval a, Interval b) {
  if (b.low <= 0 && b.high >= 0) return {};
  if (op == Op::Div) return spanning({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
  const int64_t most = std::max(std::abs(b.low), std::abs(b.high)) - 1;
  return {std::clamp<int64_t>(a.low, -most, 0), std::clamp<int64_t>(a.high, 0, most)};
}

Interval shift(Op op, Interval a, Interval b) {
  if (b.low != b.high) return op != Op::Shl && a.low >= 0 ? Interval{0, a.high} : Interval{};
  const int64_t count = b.low & 31;
  if (op == Op::Shl) return spanning({a.low * (int64_t{1} << count), a.high * (int64_t{1} << count)});
  if (op == Op::Ushr && a.low < 0 && count != 0) return {0, UINT32_MAX >> count};
  return {a.low >> count, a.high >> count};
}

Interval combine_bits(Op op, Interval a, Interval b) {
  if (op == Op::And && (a.low >= 0 || b.low >= 0)) {
    return {0, std::min(a.low >= 0 ? a.high : INT32_MAX, b.low >= 0 ? b.high : INT32_MAX)};
  }
  if (a.low < 0 || b.low < 0) return {};
  return {0, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(a.high, b.high)) + 1)) - 1};
}

Interval spanning_longs(std::initializer_list<__int128> corners) {
  const auto [low, high] = std::minmax(corners);
  if (low < INT64_MIN || high > INT64_MAX) return Interval::any_long();
  return {static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

}  // namespace

Interval hull(Interval a, Interval b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval intersection(Interval a, Interval b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }

Interval apply(Op op, Interval a, Interval b) {
  if (a.empty() || b.empty()) return Interval::none();
  switch (op) {
    case Op::Add: return Interval::wrapping(a.low + b.low, a.high + b.high);
    case Op::Sub: return Interval::wrapping(a.low - b.high, a.high - b.low);
    case Op::Mul: return spanning({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    case Op::Neg: return Interval::wrapping(-a.high, -a.low);
    case Op::Abs: return Interval::wrapping(std::max({a.low, -a.high, int64_t{0}}), std::max(-a.low, a.high));
    case Op::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::Div:
    case Op::Rem: return divide(op, a, b);
    case Op::Shl:
    case Op::Shr:
    case Op::Ushr: return shift(op, a, b);
    case Op::And:
    case Op::Or:
    case Op::Xor: return combine_bits(op, a, b);
    default: return {};
  }
}

Interval apply_to_longs(Op op, Interval a, Interval b) {
  if (a.empty() || b.empty()) return Interval::none();
  const __int128 low = a.low;
  const __int128 high = a.high;
  const int64_t count = b.low & 63;
  switch (op) {
    case Op::Add: return spanning_longs({low + b.low, high + b.high});
    case Op::Sub: return spanning_longs({low - b.high, high - b.low});
    case Op::Mul: return spanning_longs({low * b.low, low * b.high, high * b.low, high * b.high});
    case Op::Neg: return spanning_longs({-low, -high});
    case Op::Min:
    case Op::Max: return apply(op, a, b);
    case Op::Div:
      if (b.low > 0) return spanning_longs({low / b.low, low / b.high, high / b.low, high / b.high});
      break;
    case Op::Rem:
      if (b.low > 0) return divide(op, a, b);
      break;
    case Op::Shl:
      if (b.low == b.high) return spanning_longs({low * (__int128{1} << count), high * (__int128{1} << count)});
      break;
    case Op::Shr:
    case Op::Ushr:
      if (b.low == b.high && (op == Op::Shr || a.low >= 0)) return {a.low >> count, a.high >> count};
      break;
    case Op::And:
      if (a.low < 0 && b.low < 0) break;
      return {0, std::min(a.low >= 0 ? a.high : INT64_MAX, b.low >= 0 ? b.high : INT64_MAX)};
    default: break;
  }
  return Interval::any_long();
}

Interval low_words(Interval longs) {
  if (longs.empty()) return Interval::none();
  const Interval ints = {static_cast<int32_t>(longs.low), static_cast<int32_t>(longs.high)};
  return __int128{longs.high} - longs.low == ints.high - ints.low ? ints : Interval{};
}

Interval refine(Interval a, Condition condition, Interval b) {
  if (b.empty()) return Interval::none();
  switch (condition) {
    case Condition::Eq: return intersection(a, b);
    case Condition::Lt: return b.high > a.low ? intersection(a, {a.low, b.high - 1}) : Interval::none();
    case Condition::Le: return intersection(a, {a.low, b.high});
    case Condition::Gt: return b.low < a.high ? intersection(a, {b.low + 1, a.high}) : Interval::none();
    case Condition::Ge: return intersection(a, {b.low, a.high});
    case Condition::Ne: break;
  }
  if (b.low != b.high) return a;
  if (a.low == a.high && a.low == b.low) return Interval::none();
  return {a.low == b.low ? a.low + 1 : a.low, a.high == b.low ? a.high - 1 : a.high};
}

int64_t count_trips(int64_t first, int64_t step, Condition condition, int64_t bound, ir::Type type) {
  const ir::Bits operands[] = {first, bound};
  if (ir::evaluate({Op::Compare, ir::Type::Bool, ir::Type::Long, static_cast<int64_t>(condition)}, operands) == 0)
    return 0;
  const bool ascends = condition == Condition::Ne ? first < bound : ir::ascends(condition);
  if (step == 0 || (step > 0) != ascends) return kUncounted;

  const __int128 stride = ascends ? __int128{step} : -__int128{step};
  const __int128 distance = (ascends ? __int128{bound} - first : __int128{first} - bound) + ir::is_inclusive(condition);
  if (condition == Condition::Ne && distance % stride != 0) return kUncounted;
  const __int128 trips = stride == 1 ? distance : (distance + stride - 1) / stride;
  const __int128 last = first + trips * step;
  return trips > INT32_MAX || last != ir::truncated(type, static_cast<uint64_t>(last)) ? kUncounted
                                                                                       : static_cast<int64_t>(trips);
}

}  // namespace craton::analyzer
