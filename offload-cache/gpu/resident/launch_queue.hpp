#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "offload-cache/gpu/device/bus.hpp"
#include "offload-cache/gpu/device/kernel_timer.hpp"

namespace craton::offload {

// The first is every thread's, unless it chooses another.
inline constexpr size_t kLaunchQueues = 17;
// A turn's number for each queue. Turns are numbered from 1, across all queues.
using TurnsByQueue = std::array<uint64_t, kLaunchQueues>;

// A stream for launches that have resident arrays, and how far it is known to have got.
struct LaunchQueue {
  // What a launch that nobody has waited for holds on to.
  struct Loan {
    uint64_t turn;
    std::vector<cuda::DeviceBuffer> memory;
    std::optional<KernelTimer> timer;
  };

  // A turn counts even if its stream could not be made.
  bool is_busy() const { return bus && latest > waited_for; }

  std::optional<Bus> bus;
  uint64_t latest = 0;
  uint64_t waited_for = 0;     // That turn and all before it are done here.
  TurnsByQueue followed = {};  // What is queued here from now on comes after these.
  std::deque<Loan> loans;
  size_t lent_bytes = 0;
};

}  // namespace craton::offload
