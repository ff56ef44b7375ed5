#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/kernel_plan.hpp"

// What a host must know to launch an emitted kernel.
namespace craton::ptx {

struct Parameter {
  enum class Kind : uint8_t {
    Trips,     // Of dimension `index`.
    Origin,    // Of the slice (geometry.hpp), along axis `index`.
    Array,     // Where element 0 of arrays[index] would be. Only the elements that are touched need exist.
    Mask,      // Likewise for its write mask: a byte for each element, cleared by the host and set by a store.
    Scalar,    // scalars[index]
    Status,    // The address of the status cells.
    Patience,  // How many times a point may look at the fault record before it gives up. At least 1.
  };
  Kind kind;
  uint32_t index = 0;
};

// A kernel that may fault, or that reduces, reports through cells of 8 bytes. The host sets the first to kNoFault, and
// the others to the identities of the reductions.
inline constexpr uint32_t kStatusCellBytes = 8;
inline constexpr uint32_t kFaultCell = 0;
inline constexpr uint32_t kFirstReductionCell = 1;
// Where no atomic can merge the reductions, each warp stores a record of them there instead, in the order of the warps.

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

// Along which of CUDA's axes the dimensions of a plan lie.
struct ThreadMapping {
  uint32_t axes = 1;
  std::array<uint32_t, analyzer::kMaxDimensions> dimension_of = {};  // For x, y and z.
  // Then each thread strides over many points, and blocks must be whole warps. Otherwise it has one point.
  bool reduces = false;
  bool has_loops = false;  // Within one point.
};

struct Kernel {
  std::string entry;
  std::string text;
  std::vector<Parameter> parameters;
  ThreadMapping mapping;
  uint32_t status_cells = 0;  // With one record of the reductions.
  bool records_by_warp = false;
};

}  // namespace craton::ptx
