#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "offload-cache/gpu/device/device_context.hpp"

namespace craton::offload {

// The first is every thread's, unless it chooses another.
inline constexpr size_t kLaunchQueues = 17;
// A transaction's serial number for each queue. They count from 1, across all queues.
using SerialsByQueue = std::array<uint64_t, kLaunchQueues>;

// A stream for launches that have resident arrays, and how far it is known to have got.
struct LaunchQueue {
  // What a launch that nobody has waited for holds on to.
  struct InFlight {
    uint64_t serial;
    std::vector<cuda::DeviceBuffer> memory;
    std::optional<KernelTimer> timer;
  };

  // A transaction counts even if its stream could not be made.
  bool is_busy() const { return bus && latest > waited_for; }

  std::optional<Bus> bus;
  uint64_t latest = 0;
  uint64_t waited_for = 0;       // That transaction and all before it are done here.
  SerialsByQueue followed = {};  // What is queued here from now on comes after these.
  std::deque<InFlight> in_flight;
  size_t in_flight_bytes = 0;
};

}  // namespace craton::offload
