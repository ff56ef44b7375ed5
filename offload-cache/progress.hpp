#pragma once

#include <cstdint>
#include <vector>

#include "ir/constant.hpp"

namespace craton::offload {

// How far a target has taken a nest. The Java arrays hold the writes of exactly these iterations.
struct Progress {
  enum class Stop : uint8_t {
    Finished,   // It made all the iterations that it was given.
    LeftEarly,  // The next iteration, or one soon after it, leaves the loop. That is the end of a search, and no deopt.
    Faulted,    // The next iteration, or one soon after it, needs the CPU.
    Failed,     // The target could not go on: it has no kernel or no memory, or two iterations chose one element.
  };

  int64_t outer_trips = 0;
  std::vector<ir::Bits> partials = {};
  Stop stop = Stop::Finished;
};

}  // namespace craton::offload
