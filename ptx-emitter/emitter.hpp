#pragma once

#include <string>
#include <string_view>

#include "analyzer/kernel/kernel_plan.hpp"
#include "ptx-emitter/launch/kernel.hpp"
#include "support/result.hpp"

namespace craton::ptx {

// A module with one entry, called after `name`, which may hold any bytes. It fails only if the plan has more arguments
// than a launch can pass, or merely describes a loop whose callees only a running program can tell.
Result<Kernel> emit_kernel(const analyzer::KernelPlan& plan, std::string_view name);

// A short name of ASCII letters, digits and underscores, fit for PTX and for a file. Long names may collide.
std::string identifier(std::string_view name);

}  // namespace craton::ptx
