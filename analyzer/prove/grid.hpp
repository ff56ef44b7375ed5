#pragma once

#include <vector>

#include "analyzer/prove/dependence.hpp"
#include "analyzer/prove/loop_nest.hpp"
#include "analyzer/prove/variables.hpp"

namespace craton::analyzer {

struct GridLoop {
  ir::LoopId loop;
  bool tests_last;  // Its work comes before its test. Never so for the root, whose last pass is the interpreter's.
};

// The root, which must be parallel, and as many of the loops in it as can join it. A loop between two that do may stay
// sequential: in the i-k-j matrix product, each point (i, j) runs the whole k loop.
std::vector<GridLoop> choose_grid(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                  const Variables& variables);

// The root and the loop in it, if neither is parallel but each point reaches only elements at fixed distances from its
// own. Whether those dependences allow a wavefront is for the binder to prove.
std::vector<GridLoop> choose_wavefront(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                       const Variables& variables);

uint32_t choose_contiguous_dimension(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                     const std::vector<GridLoop>& grid);

}  // namespace craton::analyzer
