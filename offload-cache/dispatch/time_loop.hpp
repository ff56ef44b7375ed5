#pragma once

#include "offload-cache/dispatch/plan_targets.hpp"

namespace craton::offload {

// Checks the guards of a time loop's next step.
Result<void> check_next_step(PlanTargets& targets, const analyzer::Frame& frame);

// Each makes steps until one's guards fail, and leaves the frame as it was.
Progress run_steps_on_cores(PlanTargets& targets, const analyzer::Frame& frame, int64_t steps);
// The `columns` are slots. They have been gathered, and stay on the device from the first step to the last.
Progress run_steps_on_device(const Subrange& range, const analyzer::Frame& frame, std::span<const uint32_t> columns);

struct Sweep {
  Subrange range;
  bool is_beside_serial_loop;  // Another stage would leave a single thread of the device with a loop to run.
};
// That of the next step, if its guards hold.
std::optional<Sweep> longest_sweep(PlanTargets& targets, const analyzer::Frame& frame);

}  // namespace craton::offload
