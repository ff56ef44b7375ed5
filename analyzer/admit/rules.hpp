#pragma once

#include "analyzer/explain/source.hpp"
#include "analyzer/hints/annotations.hpp"
#include "ir/core/function.hpp"
#include "support/result.hpp"

namespace craton::analyzer {

// Applies the STRICT rules, less those that the hints lift, to the method's flags, its signature and its instructions,
// in that order. Returns the method's IR if it passes. The code must have passed check_instructions.
Result<ir::Function, Rejected> admit(const Source& source, const Hints& hints);

// Applies only the rules that AUTO does not lift from a method as a whole.
Result<ir::Function, Rejected> admit_for_flattening(const Source& source);

}  // namespace craton::analyzer
