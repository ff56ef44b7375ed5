#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/constant.hpp"

namespace craton::offload {

// How far a target has taken a nest. The Java arrays hold the writes of exactly these iterations.
struct Progress {
  enum class Stop : uint8_t {
    Finished,   // It made all the iterations that it was given.
    LeftEarly,  // The next iteration, or one soon after it, leaves the loop. That is the end of a search, and no deopt.
    Faulted,    // The next iteration, or one soon after it, needs the CPU.
    Collided,   // Two iterations of a scatter chose one element.
    NoRoom,     // The device lacks the memory; fewer iterations may fit.
    TooLong,    // The device's watchdog might end the launch; `most_trips` are safe, and that may be none.
    Failed,     // The target could not go on.
  };

  int64_t outer_trips = 0;
  std::vector<ir::Bits> partials = {};
  Stop stop = Stop::Finished;
  std::string cause = {};  // Of the last three, if it is known.
  int64_t most_trips = 0;
};

}  // namespace craton::offload
