#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/kernel/host_code.hpp"
#include "analyzer/kernel/host_values.hpp"
#include "analyzer/kernel/interval.hpp"
#include "analyzer/kernel/kernel_plan.hpp"
#include "ir/core/loops.hpp"

// What the planner leaves for the binder: everything about a nest that only run-time values can settle.
namespace craton::analyzer {

// A loop whose counter starts and ends at host values.
struct TripCount {
  HostId first;
  HostId step;
  HostId bound;
  ir::Condition condition;
  ir::Type type;

  int64_t count(const HostResults& values) const {
    return count_trips(values[first], values[step], condition, values[bound], type);
  }
};

using RangeId = uint32_t;

// One step of the interval arithmetic that bounds subscripts. Operands are earlier steps.
struct RangeStep {
  enum class Kind : uint8_t {
    Constant,    // `interval`
    Host,        // The host value `id`.
    Counter,     // The iterations completed by the Fixed loop `id`.
    Window,      // The same for a Window loop; operands: its distance, bound and step.
    Sweep,       // The values of a loop's variable; operands: its start, bound and step.
    Arithmetic,  // `op`
    LongArithmetic,
    Trips,       // A Counter or a Window as a Long. Where that is any Int, the true number may be larger.
    LowWords,    // Of a range of Longs.
    Refine,      // The first operand, given that it stands in `condition` to the second.
    Violations,  // Likewise. The third operand bounds their difference, in which terms may have cancelled.
    Hull,
  };
  Kind kind = Kind::Constant;
  std::array<RangeId, 3> operands = {};
  uint32_t id = 0;
  Interval interval = {};
  ir::Op op = ir::Op::Add;
  ir::Condition condition = ir::Condition::Eq;
  // For the three kinds of loop: include the pass through the header in which the test fails.
  bool to_exit = false;
};

struct Subscript {
  struct Term {
    HostId coefficient;
    RangeId range;
    ir::LoopId loop;  // Whose counter it is, or kNoLoop.
  };
  HostId base;
  // Each loop around the subscript that has a limit has a term, if only with a coefficient of zero.
  std::vector<Term> terms;
  // A second bound on the whole. It knows what the branches on the way have tested, but not what cancels.
  RangeId range;
};

struct Access {
  HostId array;
  Subscript subscript;
  bool writes;
  bool exact;        // A store after which every element that its subscript can name has been written.
  bool needs_proof;  // Its array is neither a histogram nor scattered.
  bool is_spread;    // A store to a scattered array that every point makes, so each needs an element of its own.
  std::string name;  // Of the array.
  std::string where;
};

// Two accesses at `base + row * i + column * j` and `base + row * j + column * i`, where i is the root's variable and
// every j is on the same side of it. They meet only within one iteration, if no two cells of the square share an
// element.
struct TransposedPair {
  std::array<uint32_t, 2> accesses;  // Ascending.
  HostId row;
  HostId column;
  std::array<RangeId, 3> sides;  // Of i, and of each j.
};

// What all the plans of a nest share.
struct Footprint {
  HostCode code;
  std::vector<std::optional<TripCount>> loops;  // By loop.
  std::vector<RangeStep> ranges;
  std::vector<Access> accesses;
  std::vector<TransposedPair> transposed_pairs;
};

// A check that the kernel leaves to the host.
struct Guard {
  HostId value;  // An array or a divisor, which must not be zero, or else the length for a subscript.
  std::optional<Subscript> subscript;
  std::optional<RangeId> failures;  // In place of both: the values for which a comparison fails, which must be none.
  std::string text;                 // What is so if it fails.
  // The branches on the way to the check that the host decides, and how each must go for the guard to matter.
  std::vector<std::pair<HostId, bool>> premises = {};
};

struct HostPlan {
  struct Dimension {
    ir::LoopId loop;
    std::vector<TripCount> tests;  // The first to fail ends the loop.
    bool tests_last;               // So that it makes one iteration more than its test passes.
  };
  struct Carried {
    uint32_t slot;
    ir::Type type;
    HostId step;
  };
  // A slot that each iteration sets to a function of the inductions.
  struct Derived {
    uint32_t slot;
    HostId value;
  };
  // A slot that a reduction's result is folded into. With a `witness` the result replaces the slot instead, unless
  // that reduction still has its identity.
  struct Reduced {
    uint32_t slot;
    uint32_t reduction;
    std::optional<uint32_t> witness;
  };

  // An array that the stages of a sequence share.
  struct Temporary {
    uint32_t slot;
    ir::Element element;
    HostId length;  // A Long.
  };

  // An int that the host loads from an array before each step of a time loop.
  struct StepInput {
    uint32_t slot;
    uint32_t array;  // Its slot.
    HostId subscript;
  };

  // Kept apart and short, because `measure` runs it on every entry.
  HostCode grid_code;
  std::vector<Dimension> dimensions;
  std::vector<Carried> inductions;
  std::vector<Reduced> reduced;

  HostCode derived_code;  // For the frame at the start of an iteration.
  std::vector<Derived> derived;

  // Values of the footprint's code.
  std::shared_ptr<const Footprint> footprint;
  std::vector<Guard> guards;
  std::vector<HostId> arrays;

  HostCode scalar_code;
  std::vector<HostId> scalars;
  std::vector<Polynomial> scalar_forms;  // Of each that is an integer, over the values that the host starts from.

  // For a sequence. Its stages' slots from `trips_slot` on are not the nest's own.
  uint32_t trips_slot = 0;
  uint32_t slots_of_stages = 0;
  HostCode temporary_code;
  std::vector<Temporary> temporaries;

  // For a time loop.
  HostCode step_code;
  std::vector<StepInput> step_inputs;
  std::vector<bool> stage_moves;  // By stage: whether its binding differs from step to step.
};

}  // namespace craton::analyzer
