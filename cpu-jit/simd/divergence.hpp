#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "loops/form.hpp"

namespace craton::jit {

// Accesses whose lanes are at most this many elements apart are made as one vector, and shuffled.
inline constexpr int32_t kWidestShuffledStride = 4;

// How a value changes from one lane to the next.
struct Shape {
  // Lane k has lane 0's value plus k strides, modulo 2^32. Only an Int has a stride other than 0.
  std::optional<int32_t> stride;

  bool is_uniform() const { return stride == 0; }
  bool is_varying() const { return !stride; }
  bool operator==(const Shape&) const = default;
};

// What differs among a gang: grid points that are neighbours along one dimension, and run a kernel in lock step.
//
// A gang always runs the lowest-numbered block that any of its lanes has reached, and the other lanes wait. This works
// out where they may be waiting, so that a branch on which all lanes agree stays a plain branch.
class Divergence {
 public:
  // `body` is optimised. Without a dimension the gang is one point, and everything is uniform.
  Divergence(const ir::Function& body, const ir::Loops& loops, std::optional<uint32_t> dimension);

  Shape shape(ir::ValueId value) const { return *shapes_[value]; }
  Shape shape_in(ir::BlockId user, ir::ValueId value) const {
    return outlives_loop(user, value) ? Shape() : shape(value);
  }
  // Whether `user` lies outside a loop that makes `value`, and which lanes leave at different times.
  bool outlives_loop(ir::BlockId user, ir::ValueId value) const;
  // It has no stride, yet mostly goes up by one, as a subscript does that is clamped or wraps around.
  bool is_often_consecutive(ir::ValueId value) const { return often_consecutive_[value]; }
  // Whether no one vector in memory is likely to hold the elements of all lanes.
  bool is_far_apart(const ir::Inst& access) const;

  // The block after the last, to which the Return leads.
  ir::BlockId end() const { return body_.blocks.size(); }
  // Where other lanes may be waiting while `block` runs. If nowhere, the whole gang is in it.
  const std::set<ir::BlockId>& waiting(ir::BlockId block) const { return waiting_[block]; }
  // Whether lanes may wait for it: they then arrive at different times, or not at all.
  bool is_awaited(ir::BlockId block) const { return awaited_[block]; }
  // The block to run once the lanes in `block` have left it, for `lowest` and blocks above that.
  ir::BlockId next(ir::BlockId block, ir::BlockId lowest) const;
  bool is_convergent() const;  // No lane ever waits.

 private:
  std::optional<Shape> infer(ir::ValueId value);
  Shape infer_arithmetic(ir::ValueId value);
  bool follow_edges(ir::BlockId block);
  bool leave(ir::BlockId block, const std::vector<ir::BlockId>& targets);
  bool guess_consecutive(const ir::Inst& inst) const;

  const ir::Function& body_;
  const ir::Loops& loops_;
  const std::optional<uint32_t> dimension_;
  std::vector<std::optional<Shape>> shapes_;  // None until the analysis has reached the value.
  std::vector<ir::Form> forms_;               // Of the operands of the value at hand, in the number of the lane.
  std::vector<bool> often_consecutive_;
  std::vector<std::set<ir::BlockId>> waiting_;
  std::vector<bool> awaited_;
};

}  // namespace craton::jit
