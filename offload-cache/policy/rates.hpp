#pragma once

#include <string_view>

#include "support/result.hpp"

namespace craton::offload {

// How fast a machine is. Until they are measured, these are a modest GPU's and a desktop's.
struct Rates {
  double bus_bytes_per_nano = 8;  // With the copy through pinned memory.
  double launch_micros = 20;      // If it is waited for.
  double gpu_operations_per_nano = 2000;
  double gpu_bytes_per_nano = 250;
  double core_operations_per_nano = 10;  // Of one core, with SIMD.
  double host_bytes_per_nano = 20;       // Of all cores together.
  // The device tells it. Until then it is the best that there is, lest a guess keep the driver from ever starting.
  double float_to_double_speed = 2;

  // For so many operations, some of which are on doubles.
  double gpu_nanos_for(double operations, double on_doubles) const {
    return (operations + on_doubles * (float_to_double_speed - 1)) / gpu_operations_per_nano;
  }
};

// The text of --gpu-rates, such as "bus=20,launch=8". What it does not name keeps the value above.
Result<Rates> parse_rates(std::string_view text);
std::string spell(const Rates& rates);

}  // namespace craton::offload
