#pragma once

#include <vector>

#include "analyzer/prove/dependence.hpp"
#include "analyzer/prove/range_builder.hpp"

namespace craton::analyzer {

// Finds the pairs of accesses, such as m[i * n + j] and m[j * n + i] for j < i, that are each other's image in the
// diagonal of a square. Their ranges overlap, but not their triangles. The same goes for either of them and m[i * n +
// i]. `memory_ops` are the footprint's accesses.
void find_transposed_pairs(LoopNest& nest, const std::vector<MemoryOp>& memory_ops, RangeBuilder& ranges,
                           Footprint& footprint);

}  // namespace craton::analyzer
