#pragma once

#include "ir/inlining/body.hpp"

namespace craton::analyzer {

// Whether a loop of a method, outside the loops within it, uses an element that the flattener would make a scalar of:
// an integer at an unchanging subscript of an array that it only reads, or any of one that it writes only at such.
bool has_scalar_element(const ir::Body& body, ir::LoopId loop);

}  // namespace craton::analyzer
