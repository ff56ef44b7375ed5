#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analyzer/kernel/host_values.hpp"
#include "loops/induction.hpp"
#include "loops/strides.hpp"
#include "ptx-emitter/launch/kernel.hpp"
#include "ptx-emitter/lower/thread_code.hpp"

namespace craton::ptx {

inline constexpr uint32_t kX = 0;
inline constexpr uint32_t kY = 1;

// A Load that a loop makes on every trip, of an element that any thread of the block could fetch in its place.
struct CachedLoad {
  ir::ValueId load;
  std::optional<uint32_t> axis;  // The one along which the element differs, if any.
  bool follows_trips;            // Elements lie closer from trip to trip than from point to point.
  bool walks_a_column = false;   // Neighbours load adjacent elements already, but each trip waits for memory.
};

// A loop that every point runs once, with the same trips.
struct CachedLoop {
  ir::LoopId id;
  ir::CountedLoop counted;
  std::optional<UniformLoop> trips;  // None if it is padded.
  std::vector<CachedLoad> loads;
};

// How the code for one point goes through memory, as the point moves along x and y.
class AccessPatterns {
 public:
  AccessPatterns(const analyzer::KernelPlan& plan, const ThreadMapping& mapping, const ThreadCode& point);

  bool varies(ir::ValueId value, uint32_t axis) const { return varies_[axis][value]; }
  // Whether arithmetic alone gives `value` from the grid's indices, the scalars and the inductions of `loop`.
  bool is_formula(ir::ValueId value, ir::LoopId loop = ir::kNoLoop) const;
  // What a step along `axis` adds to an Int, if that is a constant.
  std::optional<int64_t> stride(ir::ValueId index, uint32_t axis) const;
  // The same between two Ints.
  std::optional<int32_t> distance(ir::ValueId from, ir::ValueId to) const;

  // Whether neighbours along `axis` take the same branches.
  bool runs_in_step(uint32_t axis) const;
  // Whether it is a Load that is not Predicated, from an array that the launch cannot write.
  bool is_plain_load(ir::ValueId value) const;
  // Whether a point stays on its course, and within its arrays, if its other loads give zero.
  bool can_repeat_points() const;

  // The first loop with loads that gain from going through shared memory. Those that walk a column gain only if there
  // are too few points to keep the memory busy.
  std::optional<CachedLoop> find_cached_loop(bool with_columns) const;
  // The loads that every point makes once, and whose elements lie together along y but far apart along x.
  std::vector<ir::ValueId> find_transposed_loads() const;

  const analyzer::KernelPlan& plan;
  const ThreadMapping& mapping;
  const ThreadCode& point;
  const ir::Function& fn;
  const ir::Dominators dominators;
  const ir::Loops loops;

 private:
  std::optional<ir::Induction> find_induction(ir::ValueId value, ir::LoopId loop) const;
  std::optional<analyzer::Polynomial> step_along(ir::ValueId index, uint32_t axis) const;
  std::optional<LaunchInt> launch_int(ir::ValueId value) const;
  std::optional<CachedLoop> as_uniform_loop(ir::LoopId id) const;
  std::optional<CachedLoad> as_cached_load(ir::ValueId load, ir::LoopId loop, const ir::Recurrences& recurrences) const;

  const std::vector<analyzer::Form> forms_;
  std::array<std::vector<bool>, 2> varies_;
};

}  // namespace craton::ptx
