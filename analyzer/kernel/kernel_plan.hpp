#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/kernel/launch_hints.hpp"
#include "loops/schedule.hpp"

namespace craton::analyzer {

inline constexpr uint32_t kMaxDimensions = ir::kGridDimensions;

struct ArrayArgument {
  uint32_t slot = 0;  // Of the frame.
  ir::Element element = ir::Element::Int;
  bool read = false;
  bool written = false;
  // The host cannot tell which elements get written, so every Store to this argument must mark its element.
  bool masked = false;
  // A histogram: the kernel gets private bins that hold this operator's identity, and an Update folds a value into one.
  // Any number of points may do so at once. There is no Load or Store.
  std::optional<ir::Op> fold;
  // It is masked, and nothing proves that its Stores differ. The last reduction counts those of all such arrays, and a
  // launch holds only if they have set as many marks.
  bool scattered = false;
  bool is_scratch = false;  // The kernel writes each element before it reads it, and nothing else ever does either.
  // It stands for a table of objects. The body loads a member from it, as a Reference, and accesses that member's
  // elements, or as element 0 its field.
  bool is_in_place = false;
  bool is_packed = false;  // It is a transposed copy of rows, whose every element is used many times.
  // For rows that are only read: how many more accesses would have neighbouring points on neighbouring elements if the
  // rows were transposed. Those in loops count for more.
  double gain_of_transposing = 0;
  std::string name;  // For messages: from the class file, so it may hold any character.
};

struct Reduction {
  std::optional<ir::Op> op;  // Add, Mul, Min, Max, And, Or or Xor. A part of a Selection has none.
  ir::Type type;             // Int, Long, Float or Double.
};

ir::Bits identity_of(const Reduction& reduction);
inline bool is_floating_sum(const Reduction& reduction) {
  return reduction.op == ir::Op::Add && ir::is_floating(reduction.type);
}

// A slot of the frame whose value one iteration hands to the next.
struct CarriedVariable {
  uint32_t slot;
  ir::Type type;
  std::string name;
};

// Neighbouring reductions whose values all come from one iteration: the last to assign them, or the one with the best
// key. The grid has one dimension, and the points that share an Accumulator must run in order.
struct Selection {
  uint32_t position;  // The first of them, an Int: that iteration, or -1 while there is none.
  uint32_t end;
  // If there is one, the second is the key, and a later iteration wins only if `its key <condition> the earlier's`.
  std::optional<ir::Condition> condition;
};

// A number that a launch is given: below kMaxDimensions the trips of that dimension, and from there on the scalars.
using LaunchValue = uint32_t;

struct SourceLine {
  std::string file;  // With its package's folders. From the class file, so it may hold any character.
  int number = 0;

  bool operator==(const SourceLine&) const = default;
};

// What the host evaluates before a launch; private to the analyzer.
struct HostPlan;

// One way to run a nest: `body`, once for each point of a grid, in any order or all at once. While the guards hold,
// no point touches an element that another point writes.
struct KernelPlan {
  std::string method;  // As in "app.Main.saxpy".

  // Dimension 0 is the nest's outermost loop. Only Binding knows their sizes; the body works out the values of Java's
  // loop variables from GridIndex.
  uint32_t dimensions = 1;
  // The dimension along which most subscripts move by one element, and neighbouring threads should therefore lie.
  uint32_t contiguous_dimension = 0;
  // In a variant (specialization.hpp): the trips that a dimension has in every launch, or 0 if they are not known.
  std::array<int64_t, kMaxDimensions> fixed_trips = {};

  // Optimised (ir/passes/passes.hpp) and reducible, with a single Return.
  // - The only references are the Arrays of accesses, and the members of those that are in place.
  //   A Param is scalars[immediate]. All that is the same for every
  //   point has been moved to the host, array lengths included.
  // - Accumulator j is any partial result of reduction j, such as its identity, and operand j of the Return is that
  //   value with this point's share folded in.
  // - A check that fails is a fault: the point must stop there, and report GridIndex 0.
  // - An access that is reached is within its array. A Store to booleans already has a value of 0 or 1.
  // - There is no Length, CheckNull, Caught, State, Switch, Try or Throw, and no op that needs the VM.
  ir::Function body;
  std::map<ir::Position, SourceLine> lines;  // For the instructions of the body, where the class file tells.
  std::vector<ir::Type> scalars;             // Int, Long, Float or Double.
  std::vector<ArrayArgument> arrays;
  std::vector<Reduction> reductions;
  std::vector<CarriedVariable> carried;  // All that `advance` may change.
  std::vector<Selection> selections;
  // The reductions that are sums of Doubles whose rounding errors the next reduction adds up.
  std::vector<uint32_t> compensated_sums;

  bool has_inner_loop = false;  // Within a point, as the program has it.
  bool has_own_lanes = false;   // A point is made of the Vector API's operations, a lane at a time.
  bool may_fault = false;       // The body has a check.
  bool may_leave = false;       // One of them is an ExitUnless.
  // A written argument may be the same array as another argument. When false, the guards rule that out.
  bool may_alias = false;

  // Its points do depend on one another. The grid has two dimensions, and a point may run once all have that are no
  // later than it in either, when each row is shifted Binding::skew further than the one before. It is for CPU cores.
  bool is_wavefront = false;

  std::vector<LaunchValue> named_values;  // Those that follow from what @GpuKernel's `specialize` names.

  LaunchHints hints;      // See fit_hints.
  std::string hint_note;  // Empty if there are none.

  // The same kernel for a target that shares the heap's memory, if any of its arrays can then stay in place. It takes
  // the same Binding, whose scalars go on past this plan's.
  std::shared_ptr<KernelPlan> in_place;

  // If there are any, the nest has been restructured, and they run one after another in place of `body`, which only
  // tells how much work there is. None can fault. Each starts from the frame of the nest's entry, with more slots after
  // it: see `bind/sequence.hpp`.
  std::vector<KernelPlan> stages;
  // The stages are those of one iteration, its step, and run again for each: see `bind/time_loop.hpp`.
  bool is_time_loop = false;
  uint32_t iterations_per_trip = 1;  // Of Java's loop, if it has been unrolled.
  std::string transformations;       // What was done to it, for people.

  std::shared_ptr<const HostPlan> host;
};

// Its stages, or itself.
std::span<const KernelPlan> kernels_of(const KernelPlan& plan);

// The argument that an access of a kernel's body goes to, perhaps by way of a table's member.
uint32_t array_of(const ir::Function& body, const ir::Inst& access);

bool scatters(const KernelPlan& plan);
// Whether the rounding of a result depends on how the points are grouped. See sum_grouping.hpp.
bool has_floating_sum(const KernelPlan& plan);
// Whether it, or a stage, has such a sum whose bits must not depend on timing. Those of a stream's sum may.
bool must_round_alike(const KernelPlan& plan);

// The arguments, the guards and the body, for tests and debugging.
std::string print(const KernelPlan& plan);

}  // namespace craton::analyzer
