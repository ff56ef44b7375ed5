#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "analyzer/kernel/kernel_plan.hpp"
#include "cpu-jit/simd/lane_mapping.hpp"
#include "support/result.hpp"

namespace craton::jit {

inline constexpr uint32_t kNoFault = UINT32_MAX;

struct FaultRecord {
  // No iteration of dimension 0 below this has been seen to fault; one at most a gang above it has.
  std::atomic<uint32_t> lowest = kNoFault;
  std::atomic<uint32_t> lowest_exit = kNoFault;  // The same, for the checks that leave the loop.
  std::atomic<uint32_t> gave_up = 0;             // A gang has spent its trip budget, and `lowest` means nothing.
};

// Whether a launch may turn out to be worthless, and so must write to copies.
inline bool is_tentative(const analyzer::KernelPlan& plan) { return plan.may_fault || analyzer::scatters(plan); }

// A plan as machine code, which is never freed.
struct Kernel {
  // Runs the points of a tile, and sets `partials` to their share of each reduction. `arguments` holds the plan's
  // scalars, then for each array the addresses of element 0 and of its mark, and an offset: for an array that is in
  // place, the first is that of its table, and the offset leads from a member to its data. Only a tentative plan marks
  // its masked stores. Once the record is set, the stores and partials are worthless.
  using Entry = void(const ir::Bits* arguments, const ir::Tile* tile, ir::Bits* partials, FaultRecord* fault);

  Entry* entry;
  LaneMapping mapping;
  bool is_from_disk;
};

struct KernelStyle {
  bool is_scalar;  // It has no lanes.
  bool unrolls;    // Short loops of constant length become straight code, which takes longer to compile.
};

// It takes as long as jit::compile. `vectors` is lowered to what the processor has.
Result<Kernel> compile_kernel(analyzer::KernelPlan plan, VectorSet vectors, std::string_view title, KernelStyle style);

}  // namespace craton::jit
