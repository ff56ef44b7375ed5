#include "analyzer/bind/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory_resource>
#include <utility>

#include "analyzer/bind/overlap.hpp"
#include "analyzer/bind/time_loop.hpp"
#include "analyzer/kernel/host_plan.hpp"
#include "analyzer/kernel/merge.hpp"
#include "loops/strides.hpp"

namespace craton::analyzer {
namespace {

using Kind = RangeStep::Kind;

constexpr char kHasNoGrid[] = "a loop makes no iteration, or wraps its counter";
constexpr int32_t kMostSkew = 4;
constexpr int64_t kMaxPoints = int64_t{1} << 62;

Interval counter_range(int64_t trips, bool to_exit) { return Interval::wrapping(0, to_exit ? trips : trips - 1); }

// A Window's distance is known only modulo 2^32. If it is not negative, the true one is that or else below zero.
Interval window_range(const RangeStep& step, int64_t distance, Interval bound, int64_t stride) {
  const bool ascends = ir::ascends(step.condition);
  const int64_t reach = ir::is_inclusive(step.condition) ? 0 : 1;
  if (bound.empty()) return Interval::none();
  const bool wraps = ascends ? bound.high - reach + stride > INT32_MAX : bound.low + reach + stride < INT32_MIN;
  if (distance < 0 || wraps) return {};
  return counter_range(count_trips(0, stride, step.condition, ascends ? distance : -distance, ir::Type::Long),
                       step.to_exit);
}

Interval sweep_range(const RangeStep& step, Interval start, Interval bound, int64_t stride) {
  if (start.empty() || bound.empty()) return Interval::none();
  const bool ascends = ir::ascends(step.condition);
  if (ascends ? stride < 0 : stride > 0) return {};
  const Interval passing = refine({}, step.condition, bound);
  const int64_t last = ascends ? std::max(start.high, passing.high) : std::min(start.low, passing.low);
  if (last + stride != static_cast<int32_t>(last + stride)) return {};
  const int64_t end = step.to_exit ? last + stride : last;
  return hull(start, {end, end});
}

// `difference` is known only modulo 2^32.
Interval violations(Interval left, ir::Condition condition, Interval right, Interval difference) {
  const bool is_exact = left.low - right.high >= INT32_MIN && left.high - right.low <= INT32_MAX;
  return is_exact && refine(difference, condition, {0, 0}).empty() ? Interval::none() : refine(left, condition, right);
}

// Joins axes that continue one another.
void normalize(Pattern& pattern) {
  std::ranges::sort(pattern.axes, {}, &Pattern::Axis::stride);
  std::vector<Pattern::Axis> axes;
  for (const Pattern::Axis& axis : pattern.axes) {
    if (axes.empty() && axis.stride <= pattern.run) {
      pattern.run += axis.stride * (axis.count - 1);
    } else if (!axes.empty() && axis.stride == axes.back().stride * axes.back().count) {
      axes.back().count *= axis.count;
    } else {
      axes.push_back(axis);
    }
  }
  pattern.axes = std::move(axes);
}

// The stores to out[3 * i], out[3 * i + 1] and out[3 * i + 2] make up one dense range.
void merge_neighbours(std::vector<Pattern>& patterns) {
  if (patterns.size() < 2) return;
  std::ranges::sort(patterns, {}, &Pattern::first);
  std::vector<Pattern> merged;
  for (Pattern& next : patterns) {
    if (merged.empty() || merged.back().axes != next.axes || next.first > merged.back().first + merged.back().run) {
      merged.push_back(std::move(next));
    } else {
      merged.back().run = std::max(merged.back().run, next.first - merged.back().first + next.run);
    }
  }
  std::ranges::for_each(merged, normalize);
  patterns = std::move(merged);
}

void include(Extent& extent, Interval elements) {
  if (elements.empty()) return;
  const Interval whole = hull(Interval{extent.begin, extent.end - 1}, elements);
  extent = {whole.low, whole.high + 1};
}

Grid prefix_of(Grid grid, int64_t outer_trips) {
  outer_trips = std::min(outer_trips, grid.trips[0]);
  grid.points = grid.points / grid.trips[0] * outer_trips;
  grid.trips[0] = outer_trips;
  return grid;
}

class Binder {
 public:
  Binder(const KernelPlan& plan, const Frame& frame, const Grid& grid)
      : plan_(plan),
        host_(*plan.host),
        footprint_(*host_.footprint),
        frame_(frame),
        grid_(grid),
        values_(footprint_.code.run(frame)) {
    ranges_.reserve(footprint_.ranges.size());
    for (const RangeStep& step : footprint_.ranges) ranges_.push_back(evaluate(step));
    places_.reserve(footprint_.accesses.size());
    for (const Access& access : footprint_.accesses) places_.push_back(locate(access.subscript));
  }

  Result<void> check_guards() const {
    for (const Guard& guard : host_.guards) {
      const auto holds = [&](const auto& premise) { return (values_[premise.first] != 0) == premise.second; };
      if (!std::ranges::all_of(guard.premises, holds)) continue;
      const ir::Bits value = guard.failures ? ranges_[*guard.failures].empty() : values_[guard.value];
      if (!guard.subscript) {
        if (value == 0) return Error{guard.text};
      } else if (const Interval elements = locate(*guard.subscript).elements; !is_within(elements, value)) {
        return out_of_bounds(guard.text, elements, value);
      }
    }
    CRATON_TRY(check_aliases());
    return check_stores(least_skew());
  }

  Binding binding() const {
    Binding binding = {grid_, {}, {}, {}, least_skew()};
    const HostResults scalars = host_.scalar_code.run(frame_);
    binding.scalars.reserve(host_.scalars.size());
    binding.buffer_of.reserve(host_.arrays.size());
    binding.buffers.reserve(host_.arrays.size());
    for (const HostId scalar : host_.scalars) binding.scalars.push_back(scalars[scalar]);
    for (size_t i = 0; i < host_.arrays.size(); ++i) {
      const auto reference = static_cast<uint64_t>(values_[host_.arrays[i]]);
      const size_t index = std::ranges::find(binding.buffers, reference, &Buffer::reference) - binding.buffers.begin();
      if (index == binding.buffers.size()) binding.buffers.push_back(describe(reference, plan_.arrays[i].element));
      Buffer& buffer = binding.buffers[index];
      buffer.masked |= plan_.arrays[i].masked;
      buffer.fold = plan_.arrays[i].fold;
      buffer.scattered = plan_.arrays[i].scattered;
      if (plan_.arrays[i].is_scratch) {
        buffer.scratch = hull(std::exchange(buffer.read, {}), std::exchange(buffer.written, {}));
        buffer.patterns.clear();
      }
      binding.buffer_of.push_back(index);
    }
    return binding;
  }

  ir::Sweep sweep() const {
    ir::Sweep sweep = {grid_.trips[0], {}};
    sweep.accesses.reserve(places_.size());
    for (size_t i = 0; i < places_.size(); ++i) {
      const auto& [elements, lattice, lattice_elements] = places_[i];
      if (elements.empty()) continue;
      const int64_t stride = lattice ? lattice->grid_strides[0] : 0;
      const int64_t travel = stride * (grid_.trips[0] - 1);
      const Interval whole = lattice ? lattice_elements : elements;
      const Access& access = footprint_.accesses[i];
      sweep.accesses.push_back({static_cast<uint64_t>(values_[access.array]), access.writes, stride,
                                whole.low - std::min<int64_t>(travel, 0), whole.high - std::max<int64_t>(travel, 0),
                                elements.low, elements.high});
    }
    return sweep;
  }

 private:
  // Where a subscript can point in this launch.
  struct Place {
    Interval elements;
    std::optional<Lattice> lattice;  // None if the subscript is not bounded, or may wrap.
    Interval lattice_elements;
  };

  Interval evaluate(const RangeStep& step) const {
    const auto operand = [&](size_t i) { return ranges_[step.operands[i]]; };
    switch (step.kind) {
      case Kind::Constant: return step.interval;
      case Kind::Host: return {values_[step.id], values_[step.id]};
      case Kind::Counter:
        return counter_range(step.id == 0 ? grid_.trips[0] : footprint_.loops[step.id]->count(values_), step.to_exit);
      case Kind::Window: return window_range(step, operand(0).low, operand(1), operand(2).low);
      case Kind::Sweep: return sweep_range(step, operand(0), operand(1), operand(2).low);
      case Kind::Arithmetic: return apply(step.op, operand(0), operand(1));
      case Kind::LongArithmetic: return apply_to_longs(step.op, operand(0), operand(1));
      case Kind::Trips: return operand(0).low < 0 ? Interval::any_long() : operand(0);
      case Kind::LowWords: return low_words(operand(0));
      case Kind::Refine: return refine(operand(0), step.condition, operand(1));
      case Kind::Violations: return violations(operand(0), step.condition, operand(1), operand(2));
      case Kind::Hull: return hull(operand(0), operand(1));
    }
    return {};
  }

  Place locate(const Subscript& subscript) const {
    Lattice lattice;
    __int128 origin = values_[subscript.base];
    ir::Ends<__int128> offsets = {0};
    for (const Subscript::Term& term : subscript.terms) {
      Interval range = ranges_[term.range];
      if (range.empty()) return {Interval::none(), std::nullopt, Interval::none()};
      const int64_t stride = values_[term.coefficient];
      const size_t d =
          std::ranges::find(host_.dimensions, term.loop, &HostPlan::Dimension::loop) - host_.dimensions.begin();
      if (d < host_.dimensions.size()) {
        range = {0, grid_.trips[d] - 1};
        lattice.grid_strides[d] = stride;
      } else if (stride != 0 && range.low != range.high) {
        lattice.own_axes.push_back({stride, range.high - range.low + 1});
      }
      origin += __int128{stride} * range.low;
      offsets.sweep(stride, range.high - range.low);
    }
    const auto [below, above] = offsets;
    if (origin + below < INT32_MIN || origin + above > INT32_MAX) return {ranges_[subscript.range], std::nullopt, {}};
    lattice.origin = static_cast<int64_t>(origin);
    const Interval whole = {static_cast<int64_t>(origin + below), static_cast<int64_t>(origin + above)};
    return {intersection(whole, ranges_[subscript.range]), std::move(lattice), whole};
  }

  int32_t length_of(uint64_t reference) const { return reference == 0 ? 0 : frame_.array_length(reference); }
  static bool is_within(Interval elements, int64_t length) {
    return elements.empty() || (elements.low >= 0 && elements.high < length);
  }
  static Error out_of_bounds(std::string_view what, Interval elements, int64_t length) {
    return {fmt::format("{}: it spans {} to {}, and the length is {}", what, elements.low, elements.high, length)};
  }

  Result<void> check_aliases() const {
    for (size_t i = 0; i < host_.arrays.size(); ++i) {
      const ArrayArgument& array = plan_.arrays[i];
      const bool stands_alone = array.fold || array.scattered || (array.written && !plan_.may_alias);
      for (size_t j = 0; stands_alone && j < host_.arrays.size(); ++j) {
        if (i == j || values_[host_.arrays[i]] != values_[host_.arrays[j]] || values_[host_.arrays[i]] == 0) continue;
        return Error{fmt::format("{} and {} are the same array", plan_.arrays[i].name, plan_.arrays[j].name)};
      }
    }
    return {};
  }

  Result<void> check_stores(int32_t skew) const {
    for (size_t i = 0; i < places_.size(); ++i) {
      if (footprint_.accesses[i].writes && footprint_.accesses[i].needs_proof) CRATON_TRY(check_store(i, skew));
      if (footprint_.accesses[i].is_spread) CRATON_TRY(check_room(i));
    }
    return {};
  }

  // What is enough for a whole grid is for its first rows too.
  int32_t least_skew() const {
    int32_t skew = 0;
    while (plan_.is_wavefront && skew < kMostSkew && !check_stores(skew)) ++skew;
    return skew;
  }

  bool may_meet(const Place& a, const Place& b, int32_t skew) const {
    if (!a.lattice || !b.lattice) return true;
    return plan_.is_wavefront ? may_collide_backwards(*a.lattice, *b.lattice, grid_, skew)
                              : may_collide(*a.lattice, *b.lattice, grid_);
  }

  Result<void> check_store(size_t index, int32_t skew) const {
    const Access& store = footprint_.accesses[index];
    const Place& place = places_[index];
    const int32_t length = length_of(values_[store.array]);
    if (store.exact && !is_within(place.lattice_elements, length)) {
      return out_of_bounds(fmt::format("the subscript of {} at {} may be out of bounds", store.name, store.where),
                           place.lattice_elements, length);
    }
    for (size_t i = 0; i < places_.size(); ++i) {
      const Access& other = footprint_.accesses[i];
      if (values_[other.array] != values_[store.array] || (other.writes && i < index)) continue;
      if (intersection(intersection(place.elements, places_[i].elements), {0, length - 1}).empty()) continue;
      if (!may_meet(place, places_[i], skew) || are_transposed(index, i)) continue;
      return Error{fmt::format("one iteration may write an element of {} at {} that another {} at {}", store.name,
                               store.where, other.writes ? "writes" : "reads", other.where)};
    }
    return {};
  }

  // This only spares a launch that is sure to be dropped.
  Result<void> check_room(size_t index) const {
    const Access& store = footprint_.accesses[index];
    const Interval room = intersection(places_[index].elements, {0, length_of(values_[store.array]) - 1});
    if (room.empty() || room.high - room.low + 1 >= grid_.points) return {};
    return Error{
        fmt::format("{} has too few elements for each iteration to write its own at {}", store.name, store.where)};
  }

  bool are_transposed(uint32_t a, uint32_t b) const {
    const auto pair = std::ranges::find(footprint_.transposed_pairs, std::array{std::min(a, b), std::max(a, b)},
                                        &TransposedPair::accesses);
    if (pair == footprint_.transposed_pairs.end()) return false;
    Interval side = Interval::none();
    for (const RangeId range : pair->sides) side = hull(side, ranges_[range]);
    return is_square_apart(values_[pair->row], values_[pair->column], side);
  }

  Pattern pattern_of(const Place& place) const {
    Pattern pattern = {place.lattice_elements.low, 1, {}};
    for (const Lattice::Axis& axis : place.lattice->own_axes)
      pattern.axes.push_back({std::abs(axis.stride), axis.count});
    for (size_t d = 0; d < kMaxDimensions; ++d) {
      const int64_t stride = std::abs(place.lattice->grid_strides[d]);
      if (stride != 0 && grid_.trips[d] > 1) pattern.axes.push_back({stride, grid_.trips[d]});
    }
    normalize(pattern);
    return pattern;
  }

  Buffer describe(uint64_t reference, ir::Element element) const {
    Buffer buffer;
    buffer.reference = reference;
    buffer.length = length_of(reference);
    buffer.element = element;
    for (size_t i = 0; i < places_.size(); ++i) {
      const Access& access = footprint_.accesses[i];
      const Place& place = places_[i];
      if (static_cast<uint64_t>(values_[access.array]) != reference) continue;
      include(access.writes ? buffer.written : buffer.read, intersection(place.elements, {0, buffer.length - 1}));
      buffer.is_clipped |= !is_within(place.elements, buffer.length);
      if (access.exact && place.lattice) {
        buffer.patterns.push_back(pattern_of(place));
        include(buffer.written, place.lattice_elements);
      }
    }
    merge_neighbours(buffer.patterns);
    return buffer;
  }

  const KernelPlan& plan_;
  const HostPlan& host_;
  const Footprint& footprint_;
  const Frame& frame_;
  const Grid grid_;
  const HostResults values_;
  std::array<std::byte, 2048> room_;  // Enough for the next two in most launches.
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<Interval> ranges_{&memory_};
  std::pmr::vector<Place> places_{&memory_};  // By access.
};

}  // namespace

std::optional<Grid> measure(const KernelPlan& plan, const Frame& frame) {
  const HostResults values = plan.host->grid_code.run(frame);
  Grid grid;
  for (size_t d = 0; d < plan.dimensions; ++d) {
    const HostPlan::Dimension& dimension = plan.host->dimensions[d];
    int64_t trips = kUncounted;
    for (const TripCount& test : dimension.tests) {
      const int64_t passes = test.count(values);
      if (passes == kUncounted) return std::nullopt;
      trips = std::min(trips, passes + (dimension.tests_last ? 1 : 0));
    }
    if (trips == 0 || trips > INT32_MAX || __int128{grid.points} * trips > kMaxPoints) return std::nullopt;
    grid.trips[d] = trips;
    grid.points *= trips;
  }
  return grid;
}

std::vector<FrameInput> grid_inputs(const KernelPlan& plan) { return plan.host->grid_code.inputs(); }

Result<Binding> bind_plan(const KernelPlan& plan, const Frame& frame) { return bind_plan(plan, frame, INT32_MAX); }

Result<Binding> bind_plan(const KernelPlan& plan, const Frame& frame, int64_t outer_trips) {
  const std::optional<Grid> grid = measure(plan, frame);
  if (!grid) return Error{kHasNoGrid};
  const Binder binder(plan, frame, prefix_of(*grid, outer_trips));
  CRATON_TRY(binder.check_guards());
  return binder.binding();
}

Result<BoundSweep> bind_sweep(const KernelPlan& stage, const Frame& frame_of_step) {
  const std::optional<Grid> grid = measure(stage, frame_of_step);
  if (!grid) return Error{kHasNoGrid};
  const Binder binder(stage, frame_of_step, *grid);
  CRATON_TRY(binder.check_guards());
  return BoundSweep{binder.binding(), binder.sweep()};
}

Binding bind_prefix(const KernelPlan& plan, const Frame& frame, int64_t outer_trips) {
  return Binder(plan, frame, prefix_of(*measure(plan, frame), outer_trips)).binding();
}

void advance(const KernelPlan& plan, const Frame& frame, int64_t outer_trips, std::span<const ir::Bits> partials) {
  const HostPlan& host = *plan.host;
  const HostResults steps = host.grid_code.run(frame);
  const auto move_inductions = [&](int64_t trips) {
    for (const HostPlan::Carried& induction : host.inductions) {
      uint64_t& slot = frame.slots[induction.slot];
      slot = ir::truncated(induction.type, slot + static_cast<uint64_t>(steps[induction.step]) * trips);
    }
  };
  if (outer_trips == 0) return;
  move_inductions(outer_trips - 1);
  const HostResults last_values = host.derived_code.run(frame);
  for (const auto [slot, value] : host.derived) frame.slots[slot] = last_values[value];
  move_inductions(1);

  if (partials.empty()) return;
  for (const auto& [slot, reduction, witness] : host.reduced) {
    const auto [op, type] = plan.reductions[reduction];
    const ir::Bits operands[] = {ir::truncated(type, frame.slots[slot]), result_of(plan, partials, reduction)};
    if (!witness) {
      frame.slots[slot] = ir::evaluate({*op, type, type}, operands);
    } else if (partials[*witness] != identity_of(plan.reductions[*witness])) {
      frame.slots[slot] = operands[1];
    }
  }
}

}  // namespace craton::analyzer
