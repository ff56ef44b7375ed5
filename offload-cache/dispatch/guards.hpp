#pragma once

#include <optional>

#include "offload-cache/dispatch/nest_entry.hpp"

namespace craton::offload {

int64_t trips_left(const NestEntry& entry, const analyzer::Frame& frame);

// Binds the next `trips` iterations to the first plan whose guards hold. Otherwise the error is the last plan's.
Result<Subrange> bind_subrange(const NestEntry& entry, const analyzer::Frame& frame, int64_t trips, bool logs = false);

// If one iteration is to blame for a failed guard, those before and after it may still pass.
struct Split {
  int64_t trips;                   // Of the longest prefix for which the guards hold.
  std::optional<Subrange> prefix;  // Placed, if it is worth a launch.
};

// The guards fail for `trips` iterations. None if neither side of the first that is to blame is worth a launch.
std::optional<Split> find_split(const NestEntry& entry, int64_t trips);

}  // namespace craton::offload
