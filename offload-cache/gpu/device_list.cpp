#include <fmt/core.h>

#include "cuda-bridge/driver.hpp"
#include "offload-cache/offload_cache.hpp"

namespace craton::offload {

Result<std::string> describe_devices() {
  const cuda::Result<cuda::Driver> driver = cuda::Driver::load();
  if (!driver) return Error{driver.error().message};
  std::string text = fmt::format("Driver {}: CUDA {}.{}\n", cuda::Driver::default_path(), driver->version() / 1000,
                                 driver->version() % 1000 / 10);
  for (int ordinal = 0; ordinal < driver->device_count(); ++ordinal) {
    const cuda::Result<cuda::DeviceInfo> device = driver->describe(ordinal);
    if (!device) {
      text += fmt::format("Device {}: {}\n", ordinal, device.error().message);
      continue;
    }
    text += fmt::format("Device {}: {}, sm_{}{}, {} MiB, {} multiprocessors, doubles at 1/{} speed{}{}\n", ordinal,
                        device->name, device->major, device->minor, device->memory_bytes >> 20, device->multiprocessors,
                        device->float_to_double_speed, device->has_watchdog ? ", with a time limit on kernels" : "",
                        device->architecture() < cuda::kOldestArchitecture ? ", too old to use" : "");
  }
  return text;
}

}  // namespace craton::offload
