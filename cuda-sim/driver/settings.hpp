#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cuda-sim/base/error.hpp"
#include "cuda-sim/base/profile.hpp"

namespace craton::sim {

// Makes the nth call of a function fail.
struct Injection {
  std::string function;  // in lower case and without a suffix such as _v2; "*" counts the calls of all functions
  uint64_t nth;
  CUresult code;
};

// The CUDA_SIM_* environment variables, which docs/internals/simulator.md describes.
struct Settings {
  // Throws std::invalid_argument, naming the variable, for a value that makes no sense.
  static Settings from_environment();

  std::string statistics_file;
  std::vector<Injection> injections;
  uint64_t memory_bytes = uint64_t{8} << 30;
  uint64_t seed = 1;
  uint64_t watchdog_instructions = 10'000'000'000;
  bool has_watchdog = false;  // whether the devices admit to that limit
  uint64_t start_millis = 0;
  bool is_capturing = false;
  std::optional<uint64_t> corrupt_byte;  // counted from 0 among all that are downloaded
  bool eager = false;
  bool random_nans = false;
  std::vector<const Profile*> devices;
  std::string ptxas;  // empty for none
};

// How Injection spells a function.
std::string injection_name(std::string_view function);

}  // namespace craton::sim
