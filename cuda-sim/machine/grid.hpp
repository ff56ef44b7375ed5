#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "cuda-sim/base/random.hpp"
#include "cuda-sim/machine/memory.hpp"
#include "cuda-sim/machine/program.hpp"

namespace craton::sim {

// What a kernel's launches have cost.
struct KernelCounters {
  uint64_t launches = 0;
  uint64_t threads = 0;
  uint64_t instructions = 0;
  uint64_t global_sectors = 0;
};

struct Launch {
  const Program* program;
  const Function* kernel;
  const void* context;
  Dimensions grid_size;
  Dimensions block_size;
  uint32_t dynamic_shared_bytes;
  std::vector<std::vector<uint8_t>> arguments;
  uint64_t seed;
  uint64_t instruction_limit;
  bool random_nans;
};

// One launch while it runs: the state that all its threads share.
class Grid {
 public:
  Grid(const Launch& launch, GlobalMemory& memory, KernelCounters& counters);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid();

  // Runs every thread to its end and says what they touched. Throws the first violation.
  Footprints run();

  // The global memory that holds a range, noted as touched.
  Allocation& touch(Range range, Footprint::Kind kind) {
    Allocation& allocation = memory_.require(launch.context, range, CUDA_ERROR_ILLEGAL_ADDRESS);
    if (!std::exchange(allocation.is_touched, true)) touched_.push_back(&allocation);
    allocation.touched[static_cast<size_t>(kind)].include(range);
    return allocation;
  }

  // As in "block (1,0,0) thread (7,0,0)", for a thread counted through the whole grid.
  std::string name_thread(uint32_t thread) const;

  const Launch& launch;
  const uint32_t threads_per_block;
  KernelCounters& counters;
  Random random;
  std::vector<Region> parameters;
  uint64_t instructions_left;
  std::vector<std::vector<Value>> spare_registers;  // left by exited threads, and still in the cache

  // A logical clock that ticks whenever threads synchronise.
  uint32_t time = 1;
  // Accesses before these times have been published by a fence: a thread's own, and those of a whole block.
  std::unordered_map<uint32_t, uint32_t> thread_fences;
  std::unordered_map<uint32_t, uint32_t> block_fences;

 private:
  void run_blocks();

  GlobalMemory& memory_;
  std::vector<Allocation*> touched_;
};

// The position along one axis of the index-th element of a box.
constexpr uint32_t coordinate(uint32_t index, const Dimensions& size, size_t axis) {
  for (size_t i = 0; i < axis; ++i) index /= size[i];
  return index % size[axis];
}

}  // namespace craton::sim
