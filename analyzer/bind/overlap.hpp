#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "analyzer/kernel/interval.hpp"

// The dependence test proper, on the numbers of one launch.
namespace craton::analyzer {

// origin + the sum of stride * i, for each i from 0 to below its count. Every element of it fits an int.
struct Lattice {
  struct Axis {
    int64_t stride;
    int64_t count;
  };
  int64_t origin = 0;
  std::array<int64_t, kMaxDimensions> grid_strides = {};  // Their counts are the grid's trips.
  std::vector<Axis> own_axes;                             // What one grid point goes through by itself.
};

// Whether two different points of the grid may come to the same element, one through `a` and the other through `b`.
// The answer errs towards yes.
bool may_collide(const Lattice& a, const Lattice& b, const Grid& grid);

// The same in a grid of two dimensions, for a point and one in a later row that lies more than `skew` columns to its
// left for each row between them. Either may be the one that goes through `a`.
bool may_collide_backwards(const Lattice& a, const Lattice& b, const Grid& grid, int32_t skew);

// Whether `row * i + column * j` differs, modulo 2^32, for all i and j in `side`, which is far from where ints wrap.
bool is_square_apart(int64_t row, int64_t column, Interval side);

}  // namespace craton::analyzer
