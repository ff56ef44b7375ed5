#include "offload-cache/gpu/devices.hpp"

#include <fmt/core.h>

#include <chrono>
#include <map>
#include <mutex>

#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {
namespace {

// A daemon thread's kernels must not keep the process alive.
constexpr std::chrono::seconds kLongestDrain(5);

struct Devices {
  std::mutex mutex;  // Exit needs it, so its holder never calls the driver.
  Options options;
  bool takes_assignment = false;
  std::map<int, Gpu> made;
  std::unique_ptr<Statistics> statistics = std::make_unique<Statistics>(false);
};
Devices& devices = *new Devices;

// Loops that have been judged already hold the Gpu of kUnassignedDevice, so that one becomes the device.
Result<void> record_assignment(int ordinal) {
  const std::scoped_lock lock(devices.mutex);
  int& chosen = devices.options.device;
  if (chosen == ordinal) return {};
  if (chosen != kUnassignedDevice) return Error{fmt::format("it has been assigned device {} already", chosen)};
  if (devices.made.contains(kUnassignedDevice)) {
    if (devices.made.contains(ordinal)) return Error{"it has opened that device by its number already"};
    auto waiting = devices.made.extract(kUnassignedDevice);
    waiting.key() = ordinal;
    waiting.mapped().assign(ordinal);
    devices.made.insert(std::move(waiting));
  }
  chosen = ordinal;
  return {};
}

}  // namespace

void configure_devices(const Options& options) {
  devices.options = options;
  devices.takes_assignment = options.device == kUnassignedDevice;
  devices.statistics = std::make_unique<Statistics>(options.shows_statistics);
}

Statistics& statistics() { return *devices.statistics; }

Gpu& device_at(int ordinal) {
  std::unique_lock lock(devices.mutex);
  if (const auto known = devices.made.find(ordinal); known != devices.made.end()) return known->second;
  Options options = devices.options;
  options.gpu &= std::exchange(options.device, ordinal) == ordinal;
  Gpu& gpu = devices.made.try_emplace(ordinal, options).first->second;
  lock.unlock();
  gpu.take_first_look(options.is_repeatable());
  return gpu;
}

std::vector<Gpu*> made_devices() {
  const std::scoped_lock lock(devices.mutex);
  std::vector<Gpu*> made;
  made.reserve(devices.made.size());
  for (auto& [ordinal, gpu] : devices.made) made.push_back(&gpu);
  return made;
}

int chosen_device() {
  const std::scoped_lock lock(devices.mutex);
  return devices.options.device;
}

bool takes_assignment() { return devices.takes_assignment; }

Result<void> assign_device(std::string_view address) {
  if (!takes_assignment()) return Error{"it was not started with --gpu-device=assigned"};
  const cuda::Result<cuda::Driver> driver = cuda::Driver::load();
  if (!driver) return Error{driver.error().message};
  const cuda::Result<int> ordinal = driver->find(address);
  if (!ordinal) return Error{ordinal.error().message};
  CRATON_TRY(record_assignment(*ordinal));
  Gpu& gpu = device_at(*ordinal);
  if (!Gpu::Scope(gpu)) return Error{"the device does not start, for the reason that the VM has logged"};
  kDecisions.log(LogLevel::Info, "gpu device: assigned {} -> device {}, {}", address, *ordinal, gpu.info()->name);
  return {};
}

void close_devices() {
  const Deadline deadline = std::chrono::steady_clock::now() + kLongestDrain;
  for (Gpu* const gpu : made_devices()) {
    // A busy thread would only queue more.
    if (gpu->is_open_and_idle()) await_until(deadline, "craton-drain", [gpu] { gpu->residency().drain(); });
    gpu->close(deadline);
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
