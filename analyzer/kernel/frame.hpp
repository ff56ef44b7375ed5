#pragma once

#include <cstdint>
#include <span>

#include "ir/core/op.hpp"

namespace craton::analyzer {

// A method's frame at a nest's header, before any of its iterations.
struct Frame {
  // Locals, then the operand stack. An int or a float is a slot's low 32 bits, and a long or a double fills the lower
  // of its two slots. References are equal if they are the same object; null is 0.
  std::span<uint64_t> slots;
  int32_t (*array_length)(uint64_t reference);  // Never given null.
};

struct FrameInput {
  uint32_t slot;
  ir::Type type;
  bool is_measured;  // It is null or an array, and its length is read.
};

}  // namespace craton::analyzer
