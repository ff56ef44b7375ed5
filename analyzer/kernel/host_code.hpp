#pragma once

#include <cstdint>
#include <vector>

#include "analyzer/kernel/frame.hpp"
#include "ir/core/evaluator.hpp"

namespace craton::analyzer {

using HostId = ir::Expressions::Id;

// Straight-line code from a frame's slots to host values.
class HostCode : public ir::Expressions {
 public:
  std::vector<ir::Bits> run(const Frame& frame) const;
  std::vector<FrameInput> inputs() const;
  // For each value, whether it needs a slot other than these.
  std::vector<bool> need_more_than(std::span<const uint32_t> slots) const;
};

}  // namespace craton::analyzer
