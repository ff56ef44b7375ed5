#include "offload-cache/gpu/devices.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace craton::offload {
namespace {

struct Devices {
  std::mutex mutex;
  Options options;
  std::map<int, Gpu> made;
  std::unique_ptr<Statistics> statistics = std::make_unique<Statistics>(false);
};
Devices& devices = *new Devices;

}  // namespace

void configure_devices(const Options& options) {
  devices.options = options;
  devices.statistics = std::make_unique<Statistics>(options.shows_statistics);
}

Statistics& statistics() { return *devices.statistics; }

Gpu& device_at(int ordinal) {
  const std::scoped_lock lock(devices.mutex);
  if (const auto known = devices.made.find(ordinal); known != devices.made.end()) return known->second;
  Options options = devices.options;
  options.gpu &= std::exchange(options.device, ordinal) == ordinal;
  return devices.made.try_emplace(ordinal, options).first->second;
}

std::vector<Gpu*> made_devices() {
  const std::scoped_lock lock(devices.mutex);
  std::vector<Gpu*> made;
  made.reserve(devices.made.size());
  for (auto& [ordinal, gpu] : devices.made) made.push_back(&gpu);
  return made;
}

void close_devices() {
  const std::scoped_lock lock(devices.mutex);
  for (auto& [ordinal, gpu] : devices.made) {
    // A daemon thread's kernel may hold the residency for any length of time.
    if (gpu.is_open_and_idle()) gpu.residency().drain();
    gpu.close();
  }
  cuda::end_driver_calls();
}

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
