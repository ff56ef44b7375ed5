#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "analyzer/kernel/frame.hpp"
#include "ir/core/function.hpp"

namespace craton::analyzer {

// The position of a value in the results of a HostCode.
using HostId = uint32_t;

// Straight-line code from a frame's slots to host values.
class HostCode {
 public:
  // Adds a host value of `fn`, and what it needs. All must come from the same function.
  HostId import(const ir::Function& fn, ir::ValueId value);
  // Makes `value` stand for the host value `meaning` in what is imported later.
  void equate(const ir::Function& fn, ir::ValueId value, ir::ValueId meaning);
  std::vector<ir::Bits> run(const Frame& frame) const;
  std::vector<FrameInput> inputs() const;
  // For each value, whether it needs no slot but these.
  std::vector<bool> follows_from(std::span<const uint32_t> slots) const;

 private:
  struct Step {
    ir::Operation operation;
    std::array<HostId, 3> operands;
  };

  std::vector<Step> steps_;
  std::map<ir::ValueId, HostId> imported_;
};

}  // namespace craton::analyzer
