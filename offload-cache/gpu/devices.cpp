#include "offload-cache/gpu/devices.hpp"

#include <map>
#include <mutex>

#include "offload-cache/gpu/gpu.hpp"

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
  for (auto& [ordinal, gpu] : devices.made) gpu.close();
  cuda::end_driver_calls();
}

}  // namespace craton::offload
