#include "ptx-emitter/geometry.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace craton::ptx {
namespace {

constexpr Sizes kLargestBlock = {1024, 1024, 64};
constexpr Sizes kLargestGrid = {0x7FFFFFFF, 65535, 65535};

// Enough for a thread's share of the closing shuffles to be small beside its points.
constexpr int64_t kPointsPerReducingThread = 16;

int64_t divide_up(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }
int64_t volume(const Sizes& sizes) { return int64_t{sizes[0]} * sizes[1] * sizes[2]; }

std::optional<Sizes> hinted_block(const ThreadMapping& mapping, const Occupancy& occupancy,
                                  const analyzer::LaunchHints& hints) {
  if (hints.block_x == 0) return std::nullopt;
  const std::array<int32_t, 3> wanted = {hints.block_x, hints.block_y, hints.block_z};
  Sizes block = {1, 1, 1};
  for (uint32_t axis = 0; axis < mapping.axes; ++axis) {
    if (static_cast<uint32_t>(wanted[axis]) > kLargestBlock[axis]) return std::nullopt;
    block[axis] = std::max(wanted[axis], 1);
  }
  if (volume(block) > occupancy.largest_block) return std::nullopt;
  if (mapping.reduces && volume(block) % kWarpSize != 0) return std::nullopt;
  return block;
}

// A warp's worth along x, so that its accesses coalesce; then rows and planes, whose points often share data; then x.
Sizes chosen_block(const Sizes& trips, int64_t points, const Occupancy& occupancy) {
  uint32_t threads = std::max(std::bit_floor(occupancy.best_block), kWarpSize);
  while (threads > kWarpSize && points < int64_t{threads} * occupancy.multiprocessors) threads /= 2;
  Sizes block = {std::min(std::bit_ceil(trips[0]), kWarpSize), 1, 1};
  for (const int axis : {1, 2}) {
    const auto room = static_cast<uint32_t>(threads / volume(block));
    block[axis] = std::min({std::bit_ceil(trips[axis]), room, kLargestBlock[axis]});
  }
  block[0] *= threads / volume(block);
  return block;
}

// Each warp of a reduction ends in an atomic on one address, so fewer warps take more points each.
int64_t most_reducing_blocks(const ThreadMapping& mapping, int64_t points, int64_t threads,
                             const Occupancy& occupancy) {
  constexpr int64_t kWaves = 4;  // Several, so that the last one's idle multiprocessors cost little.
  const int64_t blocks = kWaves * std::max(occupancy.blocks_to_fill_device, 1U);
  return mapping.has_loops ? blocks : std::min(blocks, divide_up(points, threads * kPointsPerReducingThread));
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

}  // namespace

Geometry choose_geometry(const ThreadMapping& mapping, const analyzer::Grid& points, const Occupancy& occupancy,
                         const analyzer::LaunchHints& hints) {
  Sizes trips = {1, 1, 1};
  for (uint32_t axis = 0; axis < mapping.axes; ++axis) trips[axis] = points.trips[mapping.dimension_of[axis]];

  const Sizes block = hinted_block(mapping, occupancy, hints).value_or(chosen_block(trips, points.points, occupancy));
  if (!mapping.reduces) return {block, covering_slices(trips, block)};
  const int64_t blocks = most_reducing_blocks(mapping, points.points, volume(block), occupancy);
  return {block, {strided_slice(trips, block, blocks)}};
}

}  // namespace craton::ptx
