#include "cpu-jit/simd/lane_mapping.hpp"

#include <algorithm>
#include <cmath>

#include "analyzer/kernel/sum_grouping.hpp"
#include "cpu-jit/simd/divergence.hpp"
#include "cpu-jit/simd/transposed_load.hpp"
#include "loops/strides.hpp"
#include "support/machine.hpp"

namespace craton::jit {
namespace {

using ir::Op;
using ir::ValueId;

constexpr double kTripsOfInnerLoop = 16;
// An access that takes its lanes one by one costs each of them about as much as this many scalar operations.
constexpr double kOperationsPerScatteredAccess = 10;
// The lanes of a gang wait for the slowest, so a wider one gains nothing.
constexpr int kMostDivergentLanes = 32;
// Beyond these, more vectors in flight only spill registers, and take longer to compile.
constexpr size_t kSmallBody = 100;
constexpr size_t kMediumBody = 250;
// The polynomials of Math's functions are chains too long for the processor to overlap by itself.
constexpr double kOperationsPerFmaInChains = 10;
constexpr size_t kLargeBody = 600;
constexpr int kRows = 4;

// What a body would be like with lanes along one dimension. Operations in loops count for more.
struct Profile {
  double operations = 0;
  double fmas = 0;
  double scattered_accesses = 0;
  double shuffled_accesses = 0;
  int widest_bytes = 4;
};

double weight_of(const ir::Loops& loops, ir::BlockId block) {
  const ir::LoopId loop = loops.innermost(block);
  return loop == ir::kNoLoop ? 1 : std::pow(kTripsOfInnerLoop, loops[loop].depth);
}

// A Long that no element goes into, around the loop that does the work, is too rare to set the number of lanes.
bool is_only_an_offset(const ir::Inst& inst, const ir::Loops& loops, bool is_data) {
  const ir::LoopId loop = loops.innermost(inst.block);
  const bool surrounds_a_loop = loop == ir::kNoLoop ? !loops.all().empty() : !loops[loop].children.empty();
  return inst.type == ir::Type::Long && !is_data && surrounds_a_loop;
}

Profile profile_of(const ir::Function& body, const ir::Loops& loops, const Divergence& divergence,
                   const TransposedLoads& transposed) {
  Profile profile;
  const std::vector<bool> is_data = ir::reached_from(body, [&](ValueId value) { return body[value].op == Op::Load; });
  for (ValueId value = 0; value < body.insts.size(); ++value) {
    const ir::Inst& inst = body[value];
    if (inst.op == Op::Const || inst.op == Op::Param || inst.op == Op::Array || inst.op == Op::Phi ||
        inst.op == Op::Jump)
      continue;
    const double weight = weight_of(loops, inst.block);
    profile.operations += weight;
    if (inst.op == Op::Fma) profile.fmas += weight;
    if (ir::is_wide(inst.type) && divergence.shape(value).is_varying() &&
        !is_only_an_offset(inst, loops, is_data[value]))
      profile.widest_bytes = 8;
    if (!ir::is_access(inst.op)) continue;
    const std::optional<int32_t> stride = divergence.shape_in(inst.block, inst.operands[1]).stride;
    const bool is_far_apart = divergence.is_far_apart(inst);
    if (is_far_apart && !transposed.contains(value)) {
      profile.scattered_accesses += weight;
    } else if (is_far_apart || (stride && std::abs(*stride) > 1)) {
      profile.shuffled_accesses += weight;
    }
  }
  return profile;
}

int registers_in_flight(const ir::Function& body, const Profile& profile, bool has_loops, VectorSet vectors) {
  const double slow_accesses = profile.scattered_accesses + profile.shuffled_accesses;
  if (slow_accesses * 50 > profile.operations) return 1;
  const bool has_chains = profile.fmas * kOperationsPerFmaInChains > profile.operations;
  if (has_chains && body.insts.size() > kSmallBody && body.insts.size() <= kLargeBody) return 4;
  if (body.insts.size() > kMediumBody) return has_chains && body.insts.size() <= 2 * kLargeBody ? 2 : 1;
  // Without a loop the processor overlaps successive gangs by itself.
  return has_loops && body.insts.size() <= kSmallBody && vectors == VectorSet::Avx512 ? 4 : 2;
}

ValueId without_offset(const ir::Function& body, ValueId subscript) {
  const ir::Inst& inst = body[subscript];
  return inst.op == Op::Add && body.constant(inst.operands[1]) ? inst.operands[0] : subscript;
}

// Whether a trip of an innermost loop has to wait for arithmetic of the one before, so that the loop cannot be
// vectorised.
bool has_recurrence(const ir::Function& body, const ir::Loops& loops) {
  const auto is_innermost = [&](const ir::Inst& inst) {
    return loops.innermost(inst.block) != ir::kNoLoop && loops[loops.innermost(inst.block)].children.empty();
  };
  return std::ranges::any_of(body.insts, [&](const ir::Inst& inst) {
    if (!is_innermost(inst)) return false;
    if (inst.op == Op::Phi)
      return ir::is_floating(inst.type) && loops[loops.innermost(inst.block)].header == inst.block;
    return inst.op == Op::Store && std::ranges::any_of(body.insts, [&](const ir::Inst& load) {
             return load.op == Op::Load && load.block == inst.block && load.operands[0] == inst.operands[0] &&
                    load.operands[1] != inst.operands[1] &&
                    without_offset(body, load.operands[1]) == without_offset(body, inst.operands[1]);
           });
  });
}

void choose_lanes(const analyzer::KernelPlan& plan, const ir::Loops& loops, LaneMapping& mapping) {
  const Divergence divergence(plan.body, loops, plan.contiguous_dimension);
  // A loop that can be vectorised along its own row needs no transposing.
  const TransposedLoads transposed =
      has_recurrence(plan.body, loops) ? find_transposed_loads(plan, divergence, mapping.vectors) : TransposedLoads{};
  const Profile profile = profile_of(plan.body, loops, divergence, transposed);
  const bool has_loops = !loops.all().empty();
  if (profile.scattered_accesses * kOperationsPerScatteredAccess > profile.operations) return;
  constexpr int kRegisterBytes[] = {16, 16, 32, 64};
  mapping.lanes_may_idle = has_loops && !divergence.is_convergent();
  mapping.has_trip_budget = plan.may_fault && mapping.lanes_may_idle;
  mapping.lane_dimension = plan.contiguous_dimension;
  mapping.lanes_per_register = kRegisterBytes[static_cast<size_t>(mapping.vectors)] / profile.widest_bytes;
  const int lanes = mapping.lanes_per_register * registers_in_flight(plan.body, profile, has_loops, mapping.vectors);
  mapping.schedule.step[plan.contiguous_dimension] =
      divergence.is_convergent() ? lanes : std::min(lanes, kMostDivergentLanes);
}

// Rows pay where a loop loads something that all of them need.
bool rows_share_loads(const ir::Function& body, const ir::Loops& loops, const LaneMapping& mapping,
                      uint32_t dimension) {
  const std::vector<bool> by_row = ir::depends_on(body, dimension);
  const std::vector<bool> by_lane = ir::depends_on(body, mapping.lane_dimension);
  bool shares = false;
  for (ValueId value = 0; value < by_row.size(); ++value) {
    const ir::Inst& inst = body[value];
    if (loops.innermost(inst.block) == ir::kNoLoop) continue;
    if (ir::is_store(inst.op)) return false;
    shares |= inst.op == Op::Load && !by_row[value] && (by_lane[value] || !mapping.lane_dimension);
  }
  return shares;
}

void choose_rows(const analyzer::KernelPlan& plan, const ir::Loops& loops, LaneMapping& mapping) {
  // Rows may repeat a point, which a histogram would count twice.
  const auto is_histogram = [](const analyzer::ArrayArgument& array) { return array.fold.has_value(); };
  const bool waits = !mapping.lane_dimension && has_recurrence(plan.body, loops);
  if (plan.body.insts.size() > (waits ? kMediumBody : kSmallBody) || std::ranges::any_of(plan.arrays, is_histogram))
    return;
  for (uint32_t dimension = plan.dimensions; dimension-- > 0;) {
    if (dimension == mapping.lane_dimension || !ir::can_jam(plan.body, dimension)) continue;
    if (!waits && !rows_share_loads(plan.body, loops, mapping, dimension)) continue;
    mapping.row_dimension = dimension;
    mapping.schedule.step[dimension] = kRows;
    return;
  }
}

}  // namespace

VectorSet host_vector_set() {
  const int bytes = widest_vector_bytes();
  return bytes == 64 ? VectorSet::Avx512 : bytes == 32 ? VectorSet::Avx2 : VectorSet::Sse;
}

LaneMapping map_lanes(const analyzer::KernelPlan& plan, VectorSet vectors, bool is_scalar) {
  const ir::Loops loops(plan.body, ir::Dominators(plan.body));
  LaneMapping mapping = {vectors, ir::Schedule(plan.dimensions)};
  if (plan.is_wavefront) return mapping;
  if (!is_scalar && !plan.has_own_lanes) choose_lanes(plan, loops, mapping);
  if (analyzer::SumGrouping::of(plan)) {
    int& lanes = mapping.schedule.step[plan.contiguous_dimension];
    lanes = std::min(lanes, analyzer::SumGrouping::kLanes);
    return mapping;
  }
  if (!plan.has_own_lanes) choose_rows(plan, loops, mapping);
  // A fault is found before any later point can hold it up only if points run in Java's order.
  if (plan.may_fault) return mapping;
  mapping.schedule.move_innermost(plan.contiguous_dimension);
  // What the rows share then stays in the cache for all the rows of a tile.
  if (mapping.row_dimension) mapping.schedule.move_innermost(*mapping.row_dimension);
  return mapping;
}

}  // namespace craton::jit
