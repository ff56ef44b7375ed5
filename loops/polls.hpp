#pragma once

#include "loops/polled_loop.hpp"

namespace craton::ir {

// Bounds the time for which a counted loop runs without a poll. One in each iteration would keep it from being
// vectorised, so it gets the first of these that applies:
// - a poll in each iteration after all, if one iteration may take long;
// - nothing, if it has a constant and small number of trips;
// - one guard ahead of it that it is short, if it has been so far;
// - strip-mining: an outer loop polls, and gives it a limited number of iterations at a time.
// Needs canonical loops. Returns whether any has lost its Poll.
bool place_polls(Function& fn, std::span<const LoopProfile> profiles);

}  // namespace craton::ir
