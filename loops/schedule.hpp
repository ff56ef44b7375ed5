#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/core/function.hpp"

// Interchange, tiling and unroll-and-jam of the grid that a kernel runs over. Its points are independent, and none of
// these reorders what one point does, so they serve any target.
namespace craton::ir {

inline constexpr uint32_t kGridDimensions = 3;

// The order in which a target walks a grid.
struct Schedule {
  explicit Schedule(uint32_t dimensions);  // Java's own order, a point at a time.

  void move_innermost(uint32_t dimension);

  std::vector<uint32_t> order;                        // The dimensions, from the outermost loop in.
  std::array<int, kGridDimensions> step = {1, 1, 1};  // How many points along each of them run together.
};

// A box of the grid, none of whose sides is empty.
struct Tile {
  std::array<uint32_t, kGridDimensions> begin;
  std::array<uint32_t, kGridDimensions> end;

  double points() const { return static_cast<double>(end[0] - begin[0]) * (end[1] - begin[1]) * (end[2] - begin[2]); }
};

// Cuts a grid into about `wanted` tiles of whole steps, numbered in the schedule's order.
class Tiling {
 public:
  using Sizes = std::array<int64_t, kGridDimensions>;

  Tiling(const Sizes& trips, const Schedule& schedule, int64_t wanted);

  int64_t count() const { return counts_[0] * counts_[1] * counts_[2]; }
  Tile operator[](int64_t index) const;

 private:
  const Sizes trips_;
  const Schedule& schedule_;
  Sizes sizes_ = {1, 1, 1};
  Sizes counts_ = {1, 1, 1};
};

// Whether neighbours along `dimension` take the same branches, cannot fault, and may be run twice over in lock step.
bool can_jam(const Function& body, uint32_t dimension);

// Repeats each instruction that depends on the CopyIndex of `dimension`, once for each value of that below `copies`.
// They run in lock step, so no branch may be among them. Each operand of the Return becomes `copies` of them.
void jam(Function& body, uint32_t dimension, int copies);

// Makes `body` run `copies` neighbouring points in lock step, sharing whatever does not depend on `dimension`. Copies
// at or past its GridEnd repeat the last point: they load what it loads, and so store what it stores.
void unroll_and_jam(Function& body, uint32_t dimension, int copies);

}  // namespace craton::ir
