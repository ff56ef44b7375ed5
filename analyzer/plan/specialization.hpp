#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "ir/inlining/body.hpp"

// A variant is a plan with some of its launch values compiled in. It takes the same arguments and the same Binding.
namespace craton::analyzer {

struct HeapPlan;
struct Source;

inline bool is_trips(LaunchValue value) { return value < kMaxDimensions; }
inline ir::Bits bits_in(const Binding& binding, LaunchValue value) {
  return is_trips(value) ? binding.grid.trips[value] : binding.scalars[value - kMaxDimensions];
}

struct Constant {
  LaunchValue value;
  ir::Bits bits;

  bool operator==(const Constant&) const = default;
};

// The variant is right only for a binding that has these very bits.
KernelPlan specialize(const KernelPlan& plan, std::span<const Constant> constants);

// As in "trips 1 = 64, scalar 0 = 7".
std::string describe(const KernelPlan& plan, std::span<const Constant> constants);

// What the body does with a launch value, from what gains least by a constant to what gains most.
enum class Role : uint8_t {
  Data,
  Shape,  // The trips of a dimension, an offset, a length, a flag or the count of a shift.
  Stride,
  TripCount,  // It starts, steps or ends a loop within a point.
  FloatDivisor,
  Divisor,
};

// For each launch value, the highest of its roles.
std::vector<Role> find_roles(const KernelPlan& plan);

// Whether a division by this Float or Double is exactly a multiplication.
bool has_exact_reciprocal(ir::Type type, ir::Bits bits);

// Sets the `named_values` of the plans of one of a method's loops. `heap_plan` is null unless that was flattened.
void mark_named_values(const Source& source, const ir::Body& body, ir::LoopId loop, const HeapPlan* heap_plan,
                       std::vector<KernelPlan>& plans);

}  // namespace craton::analyzer
