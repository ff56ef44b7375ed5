#pragma once

#include "loops/polled_loop.hpp"

// Predication for the innermost loops of a compiled method that access buffers and segments. The JDK checks each such
// access with branches of its own, mostly on Longs, and follows it with a reachability fence.
namespace craton::ir {

// Says whether it is such a loop, and has no call, allocation, lock or ordered access. If so, takes the fences out, and
// gives it an Int counter where it has a Long bound.
// Invariant: the loop stops for a collection, or for the closing of an arena, only by leaving to the interpreter. That
// repeats the checks, so they hold for as long as the loop runs.
bool prepare_raw_loop(PolledLoop& loop);

// For a loop that has been prepared, and whose invariants have been hoisted: makes ahead of it each guard that is
// invariant, or that tests the range or the alignment of an affine value.
void predicate_raw_loop(PolledLoop& loop, const Counter& counter);

}  // namespace craton::ir
