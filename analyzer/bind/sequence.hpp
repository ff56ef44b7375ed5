// The frame of a restructured nest's stages: the nest's own slots, then how many of its iterations to make, the
// counters of the stages' loops, which start at zero, and the temporary arrays that they share.
#pragma once

#include <cstdint>
#include <vector>

#include "analyzer/kernel/frame.hpp"
#include "analyzer/kernel/kernel_plan.hpp"

namespace craton::analyzer {

bool is_of_nest(const KernelPlan& sequence, uint32_t slot);

// For the next `trips` iterations. The temporaries are left null.
std::vector<uint64_t> slots_of_stages(const KernelPlan& sequence, const Frame& frame, int64_t trips);

// Its elements need no initial value.
struct Temporary {
  uint32_t slot;
  ir::Element element;
  int64_t length;
};
std::vector<Temporary> temporaries_of(const KernelPlan& sequence, const Frame& frame_of_stages);

}  // namespace craton::analyzer
