#pragma once

#include <span>

#include "offload-cache/kernels/column.hpp"
#include "offload-cache/objects/object_graph.hpp"

namespace craton::offload {

// Adds each sum of Increments to its counter atomically, so that no other thread's update is lost. `slots` and
// `columns` are by input.
void add_increments(const analyzer::HeapPlan& heap_plan, const ObjectGraph& graph, std::span<const uint64_t> slots,
                    std::span<const Column> columns);

}  // namespace craton::offload
