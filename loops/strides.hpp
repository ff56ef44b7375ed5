#pragma once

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
};

// Of one loop of an optimised function.
class Recurrences {
 public:
  Recurrences(const Function& fn, const Loops& loops, LoopId loop);

  // For an Int that the loop makes or uses.
  std::optional<Recurrence> of(ValueId value) const;

 private:
  const Variable counter_;
  std::vector<Form> forms_;
};

}  // namespace craton::ir
