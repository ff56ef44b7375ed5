#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// All text is standard UTF-8.
namespace craton::offload {

// What became of the entries to a method's nests.
struct Counters {
  uint64_t gpu_launches = 0;
  uint64_t cpu_parallel_runs = 0;
  uint64_t deopts = 0;          // Begun by a kernel, which left some of its iterations to the CPU.
  uint64_t guard_failures = 0;  // Large enough for a kernel, but no plan's guards held.
  uint64_t splits = 0;          // The guards held only for parts of the range, and those ran as kernels.
  uint64_t retired = 0;         // Nests, not entries.
  uint64_t verified = 0;        // Launches, not entries, that were compared with the CPU, under --gpu-verify.
  uint64_t differences = 0;     // Those of them that differed.
  uint64_t compiles = 0;        // Kernels for the device that were not in the disk cache.
  uint64_t cache_hits = 0;      // Kernels for either target that were.
  uint64_t variants = 0;        // Kernels for either target with run-time values compiled in.
  double kernel_ms = 0;         // By the device's own clock; measured only when there is a report file.

  Counters& operator+=(const Counters& more);
};

struct Decision {
  std::string class_name;  // The binary name, with dots.
  std::string name;
  std::string descriptor;
  std::optional<std::string> reason;  // Why it was rejected, such as "Allocation"; none if it is eligible.
  std::string detail;                 // What follows "-> " in its decision line.
  Counters counters;
};

// Between a kernel's result and the CPU's.
struct Difference {
  std::string method = {};  // "VectorAdd.add([I[I[I)V"
  std::string where = {};   // Of the loop: "VectorAdd.java:12"
  std::string name;         // Of the array or the variable.
  std::optional<int64_t> index = {};
  bool on_device = false;
  std::string kernel_value;
  std::string cpu_value;
};

struct Verification {
  uint64_t compared = 0;
  uint64_t differences = 0;
  std::optional<Difference> first_difference;
};

struct Report {
  std::optional<std::string> device;  // Its name.
  uint64_t bytes_to_device = 0;
  uint64_t bytes_to_host = 0;
  std::vector<Decision> methods;  // In the order of their verdicts.
  std::optional<Verification> verification = {};
  int device_ordinal = 0;  // If there is a device.
};

// As --gpu-report writes it.
std::string to_json(const Report& report);
// A JSON string, with its quotes.
std::string to_json_text(std::string_view text);

}  // namespace craton::offload
