#pragma once

#include <span>

#include "offload-cache/objects/object_graph.hpp"
#include "support/result.hpp"

namespace craton::offload {

// The proof takes different positions and different paths for different objects. This checks that they are, wherever
// one of them is written. `positions` says, for each input that is a column, which of its table's a launch reaches.
Result<void> check_distinct(const analyzer::HeapPlan& heap_plan, ObjectGraph& graph,
                            std::span<const analyzer::Extent> positions);

// The plan's own guards tell arrays apart by their headers. This checks, by their addresses, that no launch writes
// memory of an NIO buffer that it also reaches through another array.
Result<void> check_ranges(const analyzer::Binding& binding);

}  // namespace craton::offload
