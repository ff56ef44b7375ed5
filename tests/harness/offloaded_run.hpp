#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/harness/program.hpp"

namespace craton::harness {

// What the simulator wrote to the file that CUDA_SIM_STATS named.
struct SimulatorCounts {
  uint64_t launches = 0;
  uint64_t instructions = 0;
  uint64_t global_sectors = 0;
  uint64_t violations = 0;

  static SimulatorCounts read(const std::string& path);
};

// A run of cratonvm in which every admitted loop is offloaded, however small. Only `outcome` is set if it failed.
struct OffloadedRun {
  Outcome outcome;
  std::map<std::string, uint64_t> launches;       // By "Class.method", for those that have any.
  std::map<std::string, uint64_t> runs_on_cores;  // Likewise.
  uint64_t total_launches = 0;
  double kernel_ms = 0;
  uint64_t bytes_to_device = 0;
  uint64_t bytes_to_host = 0;
  std::vector<std::string> modules;  // Their PTX.
  SimulatorCounts simulated;         // All zero unless the simulator ran a kernel.
};

// Selects `driver`. If that is the simulator, it takes register counts from our ptxas and writes to `counts_file`.
Environment driver_environment(const std::string& driver, const std::string& counts_file);

// With `min_work`, loops of fewer iterations stay in place after all.
OffloadedRun run_offloaded(const Program& program, const Words& arguments, const std::string& driver,
                           int timeout_seconds = Command{}.timeout_seconds, int min_work = 0,
                           const Words& options = {});

// Runs `ptxas -v`, which must be installed, for an architecture such as "sm_90". It makes relocatable code, as the
// driver's linker does, and that may take more registers.
Outcome assemble(const std::string& ptx, const std::string& architecture);

}  // namespace craton::harness
