#pragma once

#include <span>

#include "offload-cache/kernels/column.hpp"
#include "offload-cache/objects/object_graph.hpp"

namespace craton::offload {

// Makes the objects that a kernel has described in `columns`, which are by input, and stores them where it meant to.
void make_objects(vm::Thread& thread, const analyzer::HeapPlan& heap_plan, const analyzer::Output& output,
                  ObjectGraph& graph, std::span<const Column> columns);

// The reverse, for --gpu-verify: corrects the kernel's description to fit the objects that stand there now. Where no
// values could make it fit, `which` becomes -1.
void describe_objects(const analyzer::HeapPlan& heap_plan, const analyzer::Output& output, ObjectGraph& graph,
                      std::span<const Column> columns);

}  // namespace craton::offload
