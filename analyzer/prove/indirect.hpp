#pragma once

#include <optional>
#include <vector>

#include "analyzer/prove/dependence.hpp"

// Arrays whose elements only the data picks, so that no proof about subscripts can serve.
namespace craton::analyzer {

// An int or long array that the nest only ever updates with one operator, as in `h[k] += v` or `if (v > h[k]) h[k] =
// v`.
struct Histogram {
  struct Update {
    ir::Op op;  // Sub for a share that is subtracted.
    ir::ValueId store;
    ir::ValueId share;                  // The v.
    ir::ValueId branch = ir::kNoValue;  // The one that skips the store, if any.
  };
  ir::ValueId array;
  ir::Op op;
  std::vector<Update> updates;
};

std::optional<Histogram> find_histogram(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops,
                                        ir::ValueId array);

// Whether there is hope that no two stores to the array meet, and counting them would show that the launch was right.
bool can_scatter(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops, ir::ValueId array);

}  // namespace craton::analyzer
