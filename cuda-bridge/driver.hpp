#pragma once

#include <string>
#include <string_view>

#include "cuda-bridge/driver_api.hpp"

namespace craton::cuda {

// As DeviceInfo::architecture. The PTX that we emit runs on nothing older.
inline constexpr int kOldestArchitecture = 75;

struct DeviceInfo {
  int ordinal = 0;
  DeviceId id = 0;
  std::string name;
  std::string driver;  // Tells one build of a driver from another.
  int major = 0;       // The compute capability: 9 and 0 for sm_90.
  int minor = 0;
  size_t memory_bytes = 0;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int shared_bytes_per_block = 0;  // Static plus dynamic, once a function has opted in.
  bool has_watchdog = false;       // A kernel that runs for seconds is ended, with a sticky error.
  int float_to_double_speed = 1;

  int architecture() const { return 10 * major + minor; }
};

// A loaded and initialised driver library that has at least one device. It is never unloaded, since its threads
// outlive us; so a Driver may be copied and dropped freely.
class Driver {
 public:
  // CRATONVM_CUDA_DRIVER, else libcuda.so.1.
  static std::string default_path();

  // Whether there is such a library. It is only looked for, not loaded, so this is quick.
  static bool is_installed(const std::string& path = default_path());

  // Any failure means "there is no GPU": no such library, the toolkit's stub, a driver too old, no device.
  static Result<Driver> load(const std::string& path = default_path());

  int version() const { return version_; }  // 13000 for CUDA 13.0.
  int device_count() const { return device_count_; }

  // The ordinal of a device that is named by that, or by its UUID as nvidia-smi prints it, after "GPU-" or "MIG-".
  Result<int> find(std::string_view address) const;

  // Creates no context.
  Result<DeviceInfo> describe(int ordinal) const;

  const Api& api() const { return api_; }

 private:
  Driver() = default;

  Api api_;
  int version_ = 0;
  int device_count_ = 0;
};

}  // namespace craton::cuda
