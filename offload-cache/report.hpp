#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// All text is standard UTF-8.
namespace craton::offload {

// What became of the entries to a method's nests.
struct Counters {
  uint64_t gpu_launches = 0;
  uint64_t cpu_parallel_runs = 0;
  uint64_t deopts = 0;          // Begun by a kernel, and finished in place.
  uint64_t guard_failures = 0;  // Large enough for a kernel, but no plan's guards held.
  uint64_t compiles = 0;
  double kernel_ms = 0;  // By the device's own clock; measured only when there is a report file.
};

struct Decision {
  std::string class_name;  // The binary name, with dots.
  std::string name;
  std::string descriptor;
  std::optional<std::string> reason;  // Why it was rejected, such as "Allocation"; none if it is eligible.
  std::string detail;                 // What follows "-> " in its decision line.
  Counters counters;
};

struct Report {
  std::optional<std::string> device;  // Its name.
  uint64_t bytes_to_device = 0;
  uint64_t bytes_to_host = 0;
  std::vector<Decision> methods;  // In the order of their verdicts.
};

// As --gpu-report writes it.
std::string to_json(const Report& report);

}  // namespace craton::offload
