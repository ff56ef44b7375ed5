#pragma once

#include <optional>
#include <span>

#include "ir/core/term.hpp"
#include "loops/induction.hpp"

namespace craton::ir {

// What the VM knows of a loop in a compiled method. A flag is a byte that the code sets to 1.
struct LoopProfile {
  const void* has_failed = nullptr;    // The flag for a check ahead of it that fails. Null if there must be none.
  const void* has_run_long = nullptr;  // The flag for more trips than may pass without a poll. Null if it must poll.
  double usual_trips = 0;              // Infinite if not known.
  bool is_early = false;               // Its method has seldom been compiled, so a wrong guess costs little.
};

// An Int that moves by a constant step towards the bound that it is tested against, and cannot wrap.
struct Counter : CountedLoop {
  int32_t step;

  // With a bound beyond this, the last step could overflow.
  int64_t furthest_bound() const {
    const int64_t slack = is_inclusive(condition) ? 0 : 1;
    return step > 0 ? int64_t{INT32_MAX} - step + slack : int64_t{INT32_MIN} - step - slack;
  }
};

// A canonical loop whose header has a Poll. The Poll's state lets the interpreter take the loop from its start.
class PolledLoop {
 public:
  PolledLoop(Function& fn, const Dominators& dominators, const Loops& loops, LoopId id,
             std::span<const LoopProfile> profiles);

  // The state at the end of the preheader. Leaving through it sets the flag, if there is one.
  ValueId entry_state(const void* flag = nullptr);
  void guard_entry(const Term& condition, const void* flag);
  Term term(ValueId value) const { return {preheader, value}; }
  // A new phi that starts from zero.
  ValueId add_induction(Type type, Bits step);
  // May guard the entry, to rule out that the counter wraps or passes its bound.
  std::optional<Counter> count();

  Function& fn;
  const Dominators& dominators;
  const Loops& loops;
  const LoopId id;
  const Loop& loop;
  const ValueId poll;  // If it is kNoValue, nothing here may be used.
  const LoopProfile profile;
  const Cursor preheader;

 private:
  ValueId entry_state_ = kNoValue;
};

}  // namespace craton::ir
