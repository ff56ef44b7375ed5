#pragma once

#include "analyzer/bind/binding.hpp"

namespace craton::offload {

// Makes a launch's stores by walking the IR, for when there is no compiler. No point of it may fault.
// Returns the result of each reduction.
std::vector<ir::Bits> evaluate_plan(const analyzer::KernelPlan& plan, const analyzer::Binding& binding);

}  // namespace craton::offload
