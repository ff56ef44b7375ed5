#pragma once

#include <span>
#include <vector>

#include "analyzer/explain/source.hpp"
#include "analyzer/kernel/kernel_plan.hpp"
#include "analyzer/prove/grid.hpp"

namespace craton::analyzer {

// Weighs the ways to lay out the tables among a plan's arrays, and notes the result in its arguments. Returns those
// that CPU cores should use in place: a copy pays only if it puts neighbours' elements side by side, and each of them
// is used many times.
std::vector<TableSlot> lay_out_tables(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                      const std::vector<GridLoop>& grid, std::span<const TableSlot> tables,
                                      KernelPlan& plan);

}  // namespace craton::analyzer
