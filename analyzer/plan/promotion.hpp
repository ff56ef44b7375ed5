#pragma once

#include <functional>

#include "ir/core/function.hpp"

namespace craton::analyzer {

// Keeps in a register an element that every iteration of an innermost loop uses, as in `c[i] += a[k]`: it is loaded
// before the loop, and stored after it, if the loop runs at all.
// Requires: `body` is an optimised kernel, whose faults are undone, and whose arrays differ unless `may_alias`.
// `picks` chooses among the loads, and is told whether the loop has a check, which a promoted load would come before.
using LoadFilter = std::function<bool(const ir::Inst& load, bool has_check)>;
void promote_elements(ir::Function& body, bool may_alias, const LoadFilter& picks);

// Within each block, replaces a load with what the element is known to hold, and drops a store that is overwritten
// unseen. Unlike value numbering, it knows that the arrays differ. It requires the same, and that none may alias.
bool forward_elements(ir::Function& body);

}  // namespace craton::analyzer
