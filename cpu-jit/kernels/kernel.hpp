#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "analyzer/kernel_plan.hpp"
#include "cpu-jit/kernels/layout.hpp"
#include "support/result.hpp"

namespace craton::jit {

// No iteration of dimension 0 below this has been seen to fault; one at most a gang above it has.
using FaultRecord = std::atomic<uint32_t>;
inline constexpr uint32_t kNoFault = UINT32_MAX;

// A plan as machine code, which is never freed.
struct Kernel {
  // Runs the points of a tile, and folds their shares into `partials`, one for each reduction. `arguments` holds the
  // plan's scalars, then for each array the addresses of element 0 and of its mark. Only a plan that may fault marks
  // its masked stores or uses the record; once that is set, its stores and partials are worthless.
  using Entry = void(const ir::Bits* arguments, const ir::Tile* tile, ir::Bits* partials, FaultRecord* fault);

  Entry* entry;
  Layout layout;
};

// It takes as long as jit::compile. `vectors` is lowered to what the processor has.
Result<Kernel> compile_kernel(analyzer::KernelPlan plan, VectorSet vectors, std::string_view title);

}  // namespace craton::jit
