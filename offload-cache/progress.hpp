#pragma once

#include <cstdint>
#include <vector>

#include "ir/constant.hpp"

namespace craton::offload {

// How far a target has taken a nest. The Java arrays hold the writes of exactly these iterations.
struct Progress {
  int64_t outer_trips = 0;
  std::vector<ir::Bits> partials = {};
};

}  // namespace craton::offload
