#pragma once

#include <functional>
#include <span>

#include "ir/core/function.hpp"

namespace craton::ir {

// A Long that is shifted right by a constant, after a check that no bit is lost.
struct ExactDivision {
  ValueId check;
  ValueId shift;
};

// Divides the terms of each dividend one by one, so that the quotient of `base + i * stride`, or of a cursor that moves
// by a fixed step, is affine too. The check becomes several of invariants, which may fail where it did not.
// Requires: the entry block holds the invariants and leads to a loop; a header's first predecessor enters its loop.
// Invariant: if the checks pass, the quotient times the divisor is the dividend, modulo 2^32.
// `carry` is told of each new phi of the outermost loop and of its first value, and returns what to start it from.
void distribute_divisions(Function& fn, std::span<const ExactDivision> divisions,
                          const std::function<ValueId(ValueId phi, ValueId start)>& carry);

}  // namespace craton::ir
