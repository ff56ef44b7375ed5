#pragma once

#include "ir/core/function.hpp"
#include "support/result.hpp"

namespace craton::ir {

// Checks the shape of blocks and edges, the types of operands, and that each definition dominates its uses.
Result<void> verify(const Function& fn);

}  // namespace craton::ir
