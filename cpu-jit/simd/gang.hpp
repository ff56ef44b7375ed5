#pragma once

#include <array>
#include <string>
#include <vector>

#include "analyzer/kernel/kernel_plan.hpp"
#include "cpu-jit/simd/divergence.hpp"
#include "cpu-jit/simd/lanes.hpp"
#include "cpu-jit/simd/transposed_load.hpp"

namespace craton::jit {

// What the function around a gang has ready for it.
struct GangContext {
  const analyzer::KernelPlan& plan;
  const Divergence& divergence;
  const TransposedLoads transposed_loads;
  const bool has_trip_budget;
  std::vector<std::string> scalars = {};
  std::vector<std::string> arrays = {};
  std::vector<std::string> marks = {};    // For each array: empty unless its stores must be marked.
  std::vector<std::string> offsets = {};  // For each array that is in place: where in a member its data are.
  std::string fault_record = {};
  std::string exit_record = {};
  std::string gave_up = {};
  std::array<std::string, ir::kGridDimensions> indices = {};  // Of lane 0.
  std::array<std::string, ir::kGridDimensions> ends = {};     // Of the tile.
};

// The metadata that the accesses of a plan's gangs refer to.
std::string write_alias_tags(const analyzer::KernelPlan& plan);

// Writes the body once, for the lanes of `mask`, which must not be empty, and folds their shares into `accumulators`.
// At a fault it lowers the record to lane 0's outermost iteration, and returns from the function.
void write_gang(const GangContext& context, const Lanes& lanes, const Mask& mask,
                const std::vector<Variable>& accumulators);

}  // namespace craton::jit
