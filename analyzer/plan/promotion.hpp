#pragma once

#include "ir/core/function.hpp"

namespace craton::analyzer {

// Keeps in a register an element that every iteration of an innermost loop uses, as in `c[i] += a[k]`: it is loaded
// before the loop, and stored after it, if the loop runs at all.
// Requires: `body` is an optimised kernel, whose faults are undone, and whose arrays differ unless `may_alias`.
void promote_elements(ir::Function& body, bool may_alias);

}  // namespace craton::analyzer
