#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/core/function.hpp"
#include "loops/schedule.hpp"

namespace craton::ptx {

inline constexpr int kVectorBytes = 16;

// How a kernel treats one array.
struct ArrayUse {
  bool is_constant = false;  // It is in global memory, and nothing writes it while the kernel runs.
  bool may_race = false;     // Two points may meet at an element, in a launch that the host then discards.
  bool is_aligned = true;    // Element 0 lies at a multiple of kVectorBytes.
  std::optional<ir::Op> fold = {};
  std::optional<uint32_t> shared_offset = {};  // For one in the block's shared memory.
};

// What a GridIndex stands for if its immediate is no dimension. One that is "along" an axis has x's number plus that.
inline constexpr int64_t kThreadIndex = ir::kGridDimensions;  // In a tile's block.
inline constexpr int64_t kTripsAlong = kThreadIndex + 1;      // x or y.
inline constexpr int64_t kCopyAlong = kTripsAlong + 2;        // Which of a thread's points, until they are jammed.
inline constexpr int64_t kFirstSetting = kCopyAlong + 2;

// Waits for all the block's threads. To the IR's passes it is something that may read and write any array.
inline constexpr ir::Op kBarrier = ir::Op::Bytecode;

// What one thread runs. It is a plan's body, but for these:
// - The write mask of the plan's arrays[i] is a further array, numbered arrays.size() + i. Shared arrays come last.
// - The array of an access may be a Select of an array and null. An access to null is not made, and loads zero.
// - Once it is lowered, the second operand of an access is a Long: the address of the element. The address of array i
//   is the Long Param numbered scalars.size() + i.
struct ThreadCode {
  ir::Function fn;
  std::vector<ArrayUse> arrays;
  uint32_t shared_bytes = 0;

  // Returns its number.
  int64_t add_shared_array(uint32_t bytes, std::optional<ir::Op> fold = {}) {
    arrays.push_back({.fold = fold, .shared_offset = shared_bytes});
    shared_bytes += (bytes + kVectorBytes - 1) / kVectorBytes * kVectorBytes;
    return std::ssize(arrays) - 1;
  }
};

inline bool is_access(const ir::Inst& inst) { return inst.op == ir::Op::Load || inst.op == ir::Op::Store; }

inline int64_t array_of(const ir::Function& fn, const ir::Inst& access) {
  ir::ValueId array = access.operands[0];
  while (fn[array].op == ir::Op::Select) array = fn[array].operands[1];
  return fn[array].immediate;
}

}  // namespace craton::ptx
