#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "loops/form.hpp"

// Which values change from point to point or from trip to trip, and by how much.
namespace craton::ir {

// For each value, whether its operands lead to a source,
std::vector<bool> reached_from(const Function& fn, const std::function<bool(ValueId)>& is_source);
// such as the GridIndex of `dimension`.
std::vector<bool> depends_on(const Function& fn, std::optional<uint32_t> dimension);

// The form of an Int or a Long that is taken as given.
Form invariant_form(const Function& fn, ValueId value);

// On trip n of a loop, counted from 0, the value is start + n * stride. The factors of both lie outside the loop.
struct Recurrence {
  Polynomial start;
  Polynomial stride;

  auto operator<=>(const Recurrence&) const = default;
};

// Of one canonical loop. Only its own instructions are looked at.
class Recurrences {
 public:
  Recurrences(const Function& fn, const Loops& loops, LoopId loop);

  // For an Int that the loop makes or uses.
  std::optional<Recurrence> of(ValueId value) const;

 private:
  const Variable counter_;
  std::vector<Form> forms_;
};

// The least and the greatest value of an affine subscript. `Wide` is an integer in which they cannot overflow: a Term
// for a guard in compiled code, or a number for one that the host checks.
template <typename Wide>
struct Ends {
  // Adds a term that is stride * n, for each n from 0 to `last`.
  void sweep(const Wide& stride, const Wide& last) {
    using std::max, std::min;
    const Wide reach = stride * last;
    low = min(low, low + reach);
    high = max(high, high + reach);
  }

  Wide low;
  Wide high = low;
};

}  // namespace craton::ir
