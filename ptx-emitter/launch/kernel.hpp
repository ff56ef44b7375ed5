#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/kernel/kernel_plan.hpp"
#include "analyzer/kernel/sum_grouping.hpp"

// What a host must know to launch an emitted kernel.
namespace craton::ptx {

inline constexpr uint32_t kArrayAlignment = 256;
inline constexpr size_t kMostParameters = 4096 / 8;

struct Parameter {
  enum class Kind : uint8_t {
    Trips,      // Of dimension `index`.
    Origin,     // Of the slice (geometry.hpp), along axis `index`.
    Array,      // Where element 0 of arrays[index] would be. Only the elements that are touched need exist.
                // The address is a multiple of kArrayAlignment, or of 16 in a slab of rows.
    Mask,       // Likewise for its write mask: a byte for each element, cleared by the host and set by a store.
    Scalar,     // scalars[index]
    Status,     // The address of the status cells.
    Report,     // The address of the report.
    PollLimit,  // How many times a point may look at the fault record before it gives up. At least 1.
    Setting,    // Slice::settings[index]
  };
  Kind kind;
  uint32_t index = 0;
};

// A kernel that may fault, or that reduces, has two arrays of cells.
inline constexpr uint32_t kCellBytes = 8;
// The status cells are on the device. Those before the records must start with every bit set, which is how a launch
// without a fault leaves them.
inline constexpr uint32_t kFaultCell = 0;
inline constexpr uint32_t kArrivalsCell = 1;     // Counts the blocks that have left their record, from -1.
inline constexpr uint32_t kFirstRecordCell = 2;  // A record has a cell for each reduction, and each block has a record.
// The report is in the host's memory, and the kernel only stores to it. Its kFaultCell must start as 0, and changes if
// that of the status does. The result of each reduction follows.
inline constexpr uint32_t kFirstTotalCell = 1;

// The fault cell ends up as the least of 2 * iteration + gave_up, over the points that did not finish. The iteration
// is that of dimension 0, and every point of an earlier one has finished.
//
// Points give up because blocks run in no set order: an iteration that Java would never reach may loop for ever, and
// hold the whole device while the one that faults is still waiting for it.
struct FaultRecord {
  static constexpr uint32_t kNoFault = UINT32_MAX;
  uint32_t word = kNoFault;
  uint32_t exit_word = kNoFault;  // The cell's upper half: the same, over the points that left the loop.

  bool finished() const { return word == kNoFault; }
  bool gave_up() const { return (word & 1) != 0; }
  bool left_loop() const { return word == exit_word; }
  int64_t iteration() const { return word >> 1; }
};

// An Int that is known at a launch: a constant, plus perhaps one of the scalars.
struct LaunchInt {
  std::optional<uint32_t> scalar;
  int32_t constant = 0;
};

// An inner loop that makes the same trips at every point: `for (k = first; k <condition> bound; k += step)`.
struct UniformLoop {
  LaunchInt first;
  LaunchInt bound;
  int32_t step = 1;
  ir::Condition condition = ir::Condition::Lt;
};

// A way to run the grid in which each block takes a tile of it. The block's threads all lie along x.
struct TileShape {
  uint32_t threads = 0;
  std::array<uint32_t, 2> span = {1, 1};  // The tile's points, along x and y.
  // A tile at the grid's end moves back to overlap its neighbour, so the grid must hold a whole one.
  bool moves_back = false;
  double least_blocks = 0;  // For each multiprocessor. With fewer, it is better to have more threads that do less.
  std::optional<double> most_blocks = {};  // Likewise.
  // The loop whose operands go through shared memory, and the fewest trips for which that pays.
  std::optional<UniformLoop> cached = {};
  uint32_t least_cached_trips = 0;
  // A point goes on loading from these after one of its checks has failed, so no launch may have them clipped.
  std::vector<uint32_t> unchecked_arrays = {};
};

// A histogram for which each block has room in shared memory.
struct SharedBins {
  uint32_t array = 0;
  uint32_t capacity = 0;
};

// What choose_geometry tells a kernel that has tiles,
inline constexpr uint32_t kShapeSetting = 0;  // The position of the shape, from 1; or 0 for a point to each thread.
inline constexpr uint32_t kCachedTripsSetting = 1;
// or one that has shared bins. The count is 0 if the updates are to go straight to global memory.
constexpr uint32_t first_bin_setting(size_t histogram) { return 2 * histogram; }
constexpr uint32_t bin_count_setting(size_t histogram) { return 2 * histogram + 1; }
// After those come the sides of a floating-point sum's tiles.
constexpr uint32_t tile_side_setting(size_t histograms, uint32_t dimension) { return 2 * histograms + dimension; }

// Along which of CUDA's axes the dimensions of a plan lie.
struct ThreadMapping {
  uint32_t axes = 1;
  std::array<uint32_t, analyzer::kMaxDimensions> dimension_of = {};  // For x, y and z.
  // Then each thread strides over many points, and blocks must be whole warps. Otherwise it has one point.
  bool reduces = false;
  bool has_loops = false;             // Within one point.
  std::vector<TileShape> tiles = {};  // The best first.
  bool always_tiled = false;          // The plan's sizes are fixed and suit its one shape, so it has no other code.
  std::vector<SharedBins> bins = {};  // With any, threads stride as well.
  std::optional<std::array<uint32_t, 3>> block = {};  // From a hint. There are then no tiles.
  // With one, the grid and the blocks lie along x alone, and each warp takes one of its tiles.
  std::optional<analyzer::SumGrouping> sum = {};

  bool strides() const { return reduces || !bins.empty(); }
};

// A look at the fault record goes all the way to the L2 cache, so loops take one only now and then.
inline constexpr int32_t kTripsBetweenLooks = 256;

// Of a kernel's text. A point runs none of them twice without making a trip of some loop.
struct InstructionCounts {
  int all = 0;
  int on_doubles = 0;
  int on_global_memory = 0;
};

struct Kernel {
  std::string entry;
  std::string text;
  std::vector<Parameter> parameters;
  ThreadMapping mapping;
  bool may_fault = false;  // The fault cell must be read.
  InstructionCounts instructions;
};

}  // namespace craton::ptx
