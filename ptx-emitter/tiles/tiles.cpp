#include "ptx-emitter/tiles/tiles.hpp"

#include <algorithm>

#include "ptx-emitter/launch/geometry.hpp"
#include "ptx-emitter/lower/lowering.hpp"
#include "ptx-emitter/tiles/predication.hpp"
#include "ptx-emitter/tiles/tile_builder.hpp"

namespace craton::ptx {
namespace {

using ir::Op;
using ir::ValueId;

constexpr int kWarp = kWarpSize;
constexpr uint32_t kMostMultiprocessors = 192;

// In instructions of the IR.
constexpr size_t kLargestJam = 6000;     // A thread's points, before they share anything,
constexpr size_t kLargestWindow = 1600;  // and after.
constexpr size_t kLargestStream = 64;    // One point. Arithmetic hides the latency of a longer one's loads.
constexpr size_t kLightLoop = 40;
constexpr size_t kSubroutineSize = 25;
constexpr size_t kLargestJammedBody = 640;

// In 32-bit registers.
constexpr int kMostCarried = 80;
constexpr int kMostFetched = 32;

constexpr int kMostSharedBytes = 24 * 1024;
constexpr int kShortestChunk = 4;

// A point's sum cannot be split. With many loaders, even a few points keep enough loads in flight.
constexpr TileConfig kWithLoaders = {.axes = {{{kWarp}, {}}}, .loaders = 7 * kWarp};

// ptxas makes a subroutine, with registers of its own, of a division or a root.
size_t machine_size(const ir::Function& fn, const ir::Inst& inst) {
  const bool divides = inst.op == Op::Div || inst.op == Op::Rem;
  const bool multiplies_instead = divides && ir::is_integer(inst.type) && fn.constant(inst.operands[1]);
  return inst.op == Op::Sqrt || (divides && !multiplies_instead) ? kSubroutineSize : 1;
}

class TileChooser {
 public:
  TileChooser(const analyzer::KernelPlan& plan, const ThreadMapping& mapping, const ThreadCode& point)
      : plan_(plan), patterns_(plan, mapping, point), fn_(point.fn) {}

  std::vector<Tile> choose() && {
    if (plan_.reductions.empty() && patterns_.can_repeat_points()) {
      if (const std::optional<CachedLoop> loop = patterns_.find_cached_loop(true)) offer_columns(*loop);
      if (const std::optional<CachedLoop> loop = patterns_.find_cached_loop(false)) offer_cached(*loop);
      if (tiles_.empty()) offer_transpose();
      if (tiles_.empty() && !patterns_.point.padding) offer_window();
    }
    offer_stream();
    return std::move(tiles_);
  }

 private:
  TileShape shape_of(const TileConfig& config, double least_blocks) const {
    return {.threads = static_cast<uint32_t>(config.threads()),
            .span = {static_cast<uint32_t>(config.axes[kX].span()), static_cast<uint32_t>(config.axes[kY].span())},
            .moves_back = config.edges == Edges::MoveBack,
            .least_blocks = least_blocks,
            .unchecked_arrays = patterns_.point.unchecked_arrays};
  }

  // The registers that the loops of one point hand from trip to trip, apart from their inductions.
  int carried_registers() const {
    int registers = 0;
    for (ir::LoopId loop = 0; loop < patterns_.loops.all().size(); ++loop) {
      for (const ValueId phi : fn_.phis(patterns_.loops[loop].header)) {
        if (!ir::find_induction(fn_, patterns_.loops, loop, phi)) registers += ir::is_wide(fn_[phi].type) ? 2 : 1;
      }
    }
    return registers;
  }

  bool can_use(const TileConfig& config) const {
    if (!tiles_.empty() && always_suits(plan_, patterns_.mapping, tiles_.back().shape)) return false;
    for (const uint32_t axis : {kX, kY}) {
      const AxisConfig& along = config.axes[axis];
      if (along.span() == 1) continue;
      const int64_t fixed_trips = plan_.fixed_trips[patterns_.mapping.dimension_of[axis]];
      if (axis >= patterns_.mapping.axes || (fixed_trips != 0 && fixed_trips < along.span())) return false;
      if (along.points > 1 && !patterns_.runs_in_step(axis)) return false;
    }
    return fn_.insts.size() * config.points() <= kLargestJam && carried_registers() * config.points() <= kMostCarried;
  }

  static ThreadCode lowered(ThreadCode code, size_t largest_body = kLargestUnrolledBody) {
    lower(code.fn, largest_body);
    return code;
  }

  struct Weight {
    bool is_light;
    bool caches_all;
  };

  Weight weigh(const CachedLoop& loop) const {
    size_t size = 0;
    size_t accesses = 0;
    for (const ir::BlockId block : patterns_.loops[loop.id].blocks) {
      for (const ValueId value : fn_.blocks[block].insts) {
        size += machine_size(fn_, fn_[value]);
        accesses += ir::is_access(fn_[value].op) ? 1 : 0;
      }
    }
    return {size <= kLightLoop && patterns_.loops[loop.id].children.empty(), accesses == loop.loads.size()};
  }

  void offer_columns(const CachedLoop& loop) {
    // With more, threads that load for themselves have as many bytes in flight.
    constexpr double kMostBlocks = 8;
    const auto [is_light, caches_all] = weigh(loop);
    if (std::ranges::none_of(loop.loads, &CachedLoad::walks_a_column) || !is_light || !caches_all || !loop.trips)
      return;
    if (offer(loop, kWithLoaders, 128, 0)) tiles_.back().shape.most_blocks = kMostBlocks;
  }

  void offer_cached(const CachedLoop& loop) {
    const auto [is_light, caches_all] = weigh(loop);
    // Only its fetches know which trips Java makes.
    if (!loop.trips && !caches_all) return;

    if (patterns_.mapping.axes > 1) {
      // A thread with p by p points loads 2p operands for p * p products.
      const auto square = [](int points) { return TileConfig{{{{16, points}, {16, points}}}}; };
      if (is_light && caches_all) offer(loop, square(4), 16, 2);
      if (!offer(loop, square(2), 32, 0.25) && tiles_.empty()) offer(loop, square(1), 16, 1);
    } else if (std::ranges::any_of(loop.loads, [](const CachedLoad& load) { return load.axis.has_value(); })) {
      if (is_light && caches_all && loop.trips) offer(loop, kWithLoaders, 128, 0);
      offer(loop, {{{{4 * kWarp}, {}}}}, 16, 0);
    } else {
      if (is_light && loop.trips) offer(loop, {{{{4 * kWarp, 4}, {}}}}, 128, 4);
      offer(loop, {{{{2 * kWarp}, {}}}}, 64, 0);
    }
  }

  int shared_room() const { return plan_.hints.shared_bytes != 0 ? plan_.hints.shared_bytes : kMostSharedBytes; }

  bool offer(const CachedLoop& loop, const TileConfig& config, int chunk, double least_blocks) {
    const auto fits = [&] {
      const CachingCost cost = caching_cost(patterns_, config, loop, chunk);
      return cost.registers <= kMostFetched && cost.shared_bytes <= shared_room();
    };
    while (chunk >= kShortestChunk && !fits()) chunk /= 2;
    if (chunk < kShortestChunk || !can_use(config)) return false;

    TileShape shape = shape_of(config, least_blocks);
    shape.cached = loop.trips;
    shape.least_cached_trips = std::max(chunk / 2, 8);
    const size_t largest_body = config.points() > 1 ? kLargestJammedBody : kLargestUnrolledBody;
    tiles_.push_back({shape, {lowered(build_tile(patterns_, config, &loop, chunk), largest_body)}});
    return true;
  }

  void offer_transpose() {
    if (patterns_.mapping.axes == 1 || patterns_.point.padding) return;
    int bytes = 0;
    for (const ValueId load : patterns_.find_transposed_loads())
      bytes += kWarp * (kWarp + 1) * size_of(fn_[load].element());
    const TileConfig config = {.axes = {{{kWarp}, {kWarp / 4, 4}}}, .transposes = true};
    if (bytes == 0 || bytes > shared_room() || !can_use(config)) return;
    tiles_.push_back({shape_of(config, 1), {lowered(build_tile(patterns_, config))}});
  }

  // The cycles that a warp's accesses take in the L1 cache, for each point. It serves a line of 128 bytes in one.
  double access_cost(const ir::Function& fn, const TileConfig& config) const {
    constexpr int kLineBytes = 128;
    constexpr int kAssumedTripsLog = 3;
    std::vector<bool> varies(patterns_.point.arrays.size());
    for (const ir::Inst& inst : fn_.insts) {
      if (ir::is_access(inst.op) && patterns_.varies(inst.operands[1], kX)) varies[array_of(fn_, inst)] = true;
    }
    const ir::Loops loops(fn, ir::Dominators(fn));
    double cost = 0;
    for (const ir::Inst& inst : fn.insts) {
      if (!ir::is_access(inst.op)) continue;
      const int bytes = varies[array_of(fn, inst)] ? kWarp * config.axes[kX].points * size_of(inst.element()) : 0;
      const uint32_t depth = loops.innermost(inst.block) == ir::kNoLoop ? 0 : loops[loops.innermost(inst.block)].depth;
      cost += std::max(bytes / kLineBytes, 1) << (kAssumedTripsLog * std::min(depth, 4U));
    }
    return cost / config.points();
  }

  // Neighbouring points in one thread keep the elements that they share in registers.
  void offer_window() {
    // Adjacent points spread a warp's accesses over more sectors than the count of lines shows.
    constexpr double kAdjacentPenalty = 1.25;
    constexpr double kLeastGain = 0.95;
    constexpr int kWarps = 4;
    if (std::ranges::count(fn_.insts, Op::Load, &ir::Inst::op) < 2) return;
    double best = kLeastGain * access_cost(fn_, {});
    std::optional<Tile> chosen;
    for (const auto& [across, down] : {std::pair{1, 4}, {4, 4}, {4, 1}}) {
      TileConfig config = {{{{kWarp, across, true}, {kWarps, down, true}}}};
      if (patterns_.mapping.axes == 1) config.axes = {{{kWarp * kWarps, across, true}, {1, down}}};
      if (!can_use(config)) continue;
      ThreadCode code = build_tile(patterns_, config);
      const double cost = access_cost(code.fn, config) * (across > 1 ? kAdjacentPenalty : 1);
      if (cost >= best || code.fn.insts.size() > kLargestWindow) continue;
      best = cost;
      chosen = Tile{shape_of(config, 4), {std::move(code)}};
    }
    if (!chosen) return;
    lower(chosen->versions[0].fn);
    tiles_.push_back(*std::move(chosen));
  }

  // Short code that walks arrays along x waits for memory, so each thread takes several points to have more in flight.
  void offer_stream() {
    if (fn_.blocks.size() > 1 || fn_.insts.size() > kLargestStream) return;
    if (!plan_.reductions.empty() && patterns_.mapping.axes > 1) return;
    std::vector<ValueId> indices;
    int width = 4;
    bool can_align = true;
    for (const ir::Inst& inst : fn_.insts) {
      if (!ir::is_access(inst.op)) continue;
      const ValueId index = inst.operands[1];
      if (!patterns_.is_formula(index) && inst.op == Op::Load) continue;
      if (!patterns_.is_formula(index)) return;
      if (!patterns_.varies(index, kX)) continue;
      if (patterns_.stride(index, kX) != 1) return;
      indices.push_back(index);
      width = std::min<int>(width, kVectorBytes / size_of(inst.element()));
      can_align &= patterns_.point.arrays[array_of(fn_, inst)].is_aligned;
    }
    for (const ValueId index : indices) can_align &= patterns_.distance(indices[0], index).value_or(0) % width == 0;

    const TileConfig apart = {{{{4 * kWarp, width}, {}}}, Edges::Skip};
    if (indices.empty() || !can_use(apart)) return;
    Tile& tile = tiles_.emplace_back(Tile{shape_of(apart, 0), {}});
    const TileConfig vectors = {{{{4 * kWarp, width, true}, {}}}, Edges::Refuse};
    if (can_align) tile.versions.push_back(lowered(build_tile(patterns_, vectors)));
    tile.versions.push_back(lowered(build_tile(patterns_, apart)));
  }

  const analyzer::KernelPlan& plan_;
  const AccessPatterns patterns_;
  const ir::Function& fn_;
  std::vector<Tile> tiles_;
};

}  // namespace

// A thread folds its points' shares together in any order, which neither a selection nor a floating-point sum allows.
std::vector<Tile> choose_tiles(const analyzer::KernelPlan& plan, const ThreadMapping& mapping,
                               const ThreadCode& point) {
  const auto is_indirect = [](const analyzer::ArrayArgument& array) { return array.fold || array.scattered; };
  if (std::ranges::any_of(plan.arrays, is_indirect)) return {};
  if (!plan.selections.empty() || mapping.sum) return {};
  if (const std::optional<ThreadCode> predicated = predicate(AccessPatterns(plan, mapping, point))) {
    std::vector<Tile> tiles = TileChooser(plan, mapping, *predicated).choose();
    if (!tiles.empty()) return tiles;
  }
  // A point that faults would leave its block's barriers, and its thread's other points.
  return plan.may_fault ? std::vector<Tile>{} : TileChooser(plan, mapping, point).choose();
}

bool always_suits(const analyzer::KernelPlan& plan, const ThreadMapping& mapping, const TileShape& shape) {
  Sizes trips = {1, 1, 1};
  for (uint32_t axis = 0; axis < mapping.axes; ++axis) trips[axis] = plan.fixed_trips[mapping.dimension_of[axis]];
  if (!shape.unchecked_arrays.empty() || shape.most_blocks) return false;
  if (shape.cached && (shape.cached->first.scalar || shape.cached->bound.scalar)) return false;
  return suits(shape, trips, {}, kMostMultiprocessors) && trips[2] != 0;
}

}  // namespace craton::ptx
