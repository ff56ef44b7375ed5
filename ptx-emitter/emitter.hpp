#pragma once

#include <string>
#include <string_view>

#include "analyzer/annotations.hpp"
#include "analyzer/kernel_plan.hpp"
#include "ptx-emitter/kernel.hpp"
#include "support/result.hpp"

namespace craton::ptx {

// A module with one entry, called after `name`, which may hold any bytes. It fails only if the plan has more arguments
// than a launch can pass. `hints` are those that its launches will have: without them, fixed trips may fix the block.
Result<Kernel> emit_kernel(const analyzer::KernelPlan& plan, std::string_view name,
                           const analyzer::LaunchHints& hints = {});

// A short name of ASCII letters, digits and underscores, fit for PTX and for a file. Long names may collide.
std::string identifier(std::string_view name);

}  // namespace craton::ptx
