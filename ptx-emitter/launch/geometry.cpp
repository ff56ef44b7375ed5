#include "ptx-emitter/launch/geometry.hpp"

#include <algorithm>
#include <bit>

#include "analyzer/kernel/interval.hpp"

namespace craton::ptx {
namespace {

constexpr Sizes kLargestBlock = {1024, 1024, 64};
constexpr Sizes kLargestGrid = {0x7FFFFFFF, 65535, 65535};

// Enough for a thread's share of the closing shuffles to be small beside its points.
constexpr int64_t kPointsPerReducingThread = 16;

// So that a kernel can count past them by a chunk.
constexpr int64_t kMostStagedTrips = int64_t{1} << 30;

// The most points that tiles may cover for each that the grid has.
constexpr double kMostOverlap = 1.35;

int64_t divide_up(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }
int64_t volume(const Sizes& sizes) { return int64_t{sizes[0]} * sizes[1] * sizes[2]; }

// A warp's worth along x, so that its accesses coalesce; then rows and planes, whose points often share data; then x.
Sizes chosen_block(const Sizes& trips, int64_t points, const Occupancy& occupancy) {
  uint32_t threads = std::clamp(std::bit_floor(occupancy.best_block), kWarpSize, kLargestChosenBlock);
  while (threads > kWarpSize && points < int64_t{threads} * occupancy.multiprocessors) threads /= 2;
  Sizes block = {std::min(std::bit_ceil(trips[0]), kWarpSize), 1, 1};
  for (const int axis : {1, 2}) {
    const auto room = static_cast<uint32_t>(threads / volume(block));
    block[axis] = std::min({std::bit_ceil(trips[axis]), room, kLargestBlock[axis]});
  }
  block[0] *= threads / volume(block);
  return block;
}

// Each block of a reduction leaves a record for the last to merge, so fewer blocks take more points each.
// A histogram's blocks each end by merging their bins, so there are no more than fill the device.
int64_t most_striding_blocks(const ThreadMapping& mapping, int64_t points, int64_t threads,
                             const Occupancy& occupancy) {
  constexpr int64_t kWaves = 4;  // Several, so that the last one's idle multiprocessors cost little.
  const int64_t blocks = kWaves * std::max(occupancy.blocks_to_fill_device, 1U);
  if (mapping.has_loops) return blocks;
  return mapping.reduces ? std::min(blocks, divide_up(points, threads * kPointsPerReducingThread)) : blocks / kWaves;
}

Slice strided_slice(const Sizes& trips, const Sizes& block, int64_t blocks_left) {
  Slice slice;
  for (const int axis : {0, 1, 2}) {
    slice.grid[axis] = std::min<int64_t>({divide_up(trips[axis], block[axis]), kLargestGrid[axis], blocks_left});
    blocks_left /= slice.grid[axis];
  }
  return slice;
}

std::vector<Slice> covering_slices(const Sizes& trips, const Sizes& block) {
  const auto blocks_from = [&](int axis, uint32_t origin) {
    return std::min<uint32_t>(divide_up(trips[axis] - origin, block[axis]), kLargestGrid[axis]);
  };
  std::vector<Slice> slices;
  for (uint32_t z = 0; z < trips[2]; z += kLargestGrid[2] * block[2]) {
    for (uint32_t y = 0; y < trips[1]; y += kLargestGrid[1] * block[1]) {
      slices.push_back({{blocks_from(0, 0), blocks_from(1, y), blocks_from(2, z)}, {0, y, z}});
    }
  }
  return slices;
}

Sizes span_of(const TileShape& shape) { return {shape.span[0], shape.span[1], 1}; }

int64_t staged_trips(const UniformLoop& loop, std::span<const ir::Bits> scalars) {
  const auto value = [&](const LaunchInt& known) {
    return ir::truncated(ir::Type::Int, (known.scalar ? scalars[*known.scalar] : 0) + known.constant);
  };
  return analyzer::count_trips(value(loop.first), loop.step, loop.condition, value(loop.bound), ir::Type::Int);
}

Geometry tiled_geometry(const ThreadMapping& mapping, uint32_t position, const Sizes& trips,
                        const analyzer::Binding& binding, const Occupancy& occupancy) {
  const TileShape& shape = mapping.tiles[position];
  Geometry geometry = {{shape.threads, 1, 1}, {}};
  if (mapping.reduces) {
    const int64_t blocks = most_striding_blocks(mapping, binding.grid.points, shape.threads, occupancy);
    geometry.slices = {strided_slice(trips, span_of(shape), blocks)};
  } else {
    geometry.slices = covering_slices(trips, span_of(shape));
  }
  const auto cached = static_cast<uint32_t>(shape.cached ? staged_trips(*shape.cached, binding.scalars) : 0);
  for (Slice& slice : geometry.slices) slice.settings = {position + 1, cached};
  return geometry;
}

// Clearing and merging bins pays only for a block that has at least as many points.
std::vector<uint32_t> bin_settings(const ThreadMapping& mapping, const analyzer::Binding& binding, int64_t blocks) {
  std::vector<uint32_t> settings;
  for (const auto [array, capacity] : mapping.bins) {
    const analyzer::Extent bins = binding.buffers[binding.buffer_of[array]].written;
    const bool pays = bins.size() <= std::min<int64_t>(capacity, binding.grid.points / blocks);
    settings.push_back(bins.begin);
    settings.push_back(pays ? bins.size() : 0);
  }
  return settings;
}

Geometry geometry_of_sum(const ThreadMapping& mapping, const analyzer::Binding& binding) {
  using analyzer::SumGrouping;
  static_assert(SumGrouping::kLanes == kWarpSize && SumGrouping::kTilesPerBlock * kWarpSize == kLargestChosenBlock);
  const ir::Tiling tiles = mapping.sum->tiles(binding.grid.trips);
  Geometry geometry = {{kLargestChosenBlock, 1, 1}, {}};
  Slice& slice = geometry.slices.emplace_back();
  slice.grid[0] = divide_up(tiles.count(), SumGrouping::kTilesPerBlock);
  slice.settings = bin_settings(mapping, binding, slice.grid[0]);
  const ir::Tile first = tiles[0];
  slice.settings.insert(slice.settings.end(), first.end.begin(), first.end.begin() + mapping.axes);
  return geometry;
}

}  // namespace

bool suits(const TileShape& shape, const Sizes& trips, std::span<const ir::Bits> scalars, uint32_t multiprocessors) {
  if (shape.cached) {
    const int64_t cached = staged_trips(*shape.cached, scalars);
    if (cached < shape.least_cached_trips || cached > kMostStagedTrips) return false;
  }
  if (trips[0] < shape.span[0] || trips[1] < shape.span[1]) return false;
  const int64_t tiles = divide_up(trips[0], shape.span[0]) * divide_up(trips[1], shape.span[1]);
  const double covered = static_cast<double>(tiles) * shape.span[0] * shape.span[1];
  const double blocks = static_cast<double>(tiles) * trips[2];
  // Points that are run twice cost nothing while there are multiprocessors to spare.
  const bool wastes = shape.moves_back && covered > kMostOverlap * trips[0] * trips[1] && blocks > multiprocessors;
  if (shape.most_blocks && blocks > *shape.most_blocks * multiprocessors) return false;
  return !wastes && blocks >= shape.least_blocks * multiprocessors;
}

Geometry choose_geometry(const ThreadMapping& mapping, const analyzer::Binding& binding, const Occupancy& occupancy) {
  if (mapping.sum) return geometry_of_sum(mapping, binding);
  const analyzer::Grid& grid = binding.grid;
  Sizes trips = {1, 1, 1};
  for (uint32_t axis = 0; axis < mapping.axes; ++axis) trips[axis] = grid.trips[mapping.dimension_of[axis]];

  if (mapping.always_tiled) return tiled_geometry(mapping, 0, trips, binding, occupancy);
  for (uint32_t position = 0; position < mapping.tiles.size(); ++position) {
    const TileShape& shape = mapping.tiles[position];
    const auto is_clipped = [&](uint32_t array) { return binding.buffers[binding.buffer_of[array]].is_clipped; };
    if (suits(shape, trips, binding.scalars, occupancy.multiprocessors) &&
        std::ranges::none_of(shape.unchecked_arrays, is_clipped)) {
      return tiled_geometry(mapping, position, trips, binding, occupancy);
    }
  }

  Geometry geometry = {mapping.block.value_or(chosen_block(trips, grid.points, occupancy)), {}};
  if (mapping.strides()) {
    const int64_t blocks = most_striding_blocks(mapping, grid.points, volume(geometry.block), occupancy);
    Slice& slice = geometry.slices.emplace_back(strided_slice(trips, geometry.block, blocks));
    slice.settings = bin_settings(mapping, binding, volume(slice.grid));
  } else {
    geometry.slices = covering_slices(trips, geometry.block);
  }
  if (!mapping.tiles.empty()) {
    for (Slice& slice : geometry.slices) slice.settings = {0, 0};
  }
  return geometry;
}

}  // namespace craton::ptx
