#include "cuda-bridge/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "support/floating_point.hpp"

namespace craton::cuda {
namespace {

template <typename Signature>
bool resolve(EntryPoint<Signature>& entry, void* library, const char* symbol) {
  entry.address = reinterpret_cast<Signature*>(dlsym(library, symbol));
  return entry.address != nullptr;
}

// Newer than the oldest driver that we serve. Whoever calls it checks its address first.
bool is_optional(std::string_view name) { return name == "cuFuncGetParamInfo"; }

// Returns the first symbol that the library lacks, or null.
const char* resolve_all(Api& api, void* library) {
  // The one function whose _v2 symbol is recent (CUDA 12.8) and takes the same arguments as the bare one.
  resolve(api.cuEventElapsedTime, library, "cuEventElapsedTime_v2") ||
      resolve(api.cuEventElapsedTime, library, "cuEventElapsedTime");
#define CRATON_CUDA_FUNCTION(name, suffix, ...)                                                        \
  if (api.name.address == nullptr && !resolve(api.name, library, #name suffix) && !is_optional(#name)) \
    return #name suffix;
#include "cuda-bridge/driver_api.def"
  return nullptr;
}

// Many drivers have one CUDA version, but NVIDIA names the file after the build, as in libcuda.so.580.65.06.
std::string describe_library_of(const Api& api) {
  Dl_info library{};
  std::array<char, PATH_MAX> path{};
  struct stat file{};
  if (dladdr(reinterpret_cast<void*>(api.cuInit.address), &library) == 0 ||
      realpath(library.dli_fname, path.data()) == nullptr || stat(path.data(), &file) != 0) {
    return "an unknown library";
  }
  return fmt::format("{} of {} bytes", std::strrchr(path.data(), '/') + 1, file.st_size);
}

std::string spell(const RawUuid& uuid) {
  std::string text = fmt::format("{:02x}", fmt::join(uuid, ""));
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

DriverError no_such_device(int ordinal, int count) {
  return {kInvalidDevice, fmt::format("there is no CUDA device {}: the last is {}", ordinal, count - 1)};
}

}  // namespace

std::string Driver::default_path() {
  const char* path = secure_getenv("CRATONVM_CUDA_DRIVER");
  return path != nullptr && *path != '\0' ? path : "libcuda.so.1";
}

// RTLD_NOLOAD searches as a load would, and reports an error only if it finds no file.
bool Driver::is_installed(const std::string& path) {
  dlerror();
  return dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr || dlerror() == nullptr;
}

Result<Driver> Driver::load(const std::string& path) {
  const JavaFloatingPointScope floating_point;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return DriverError{kNoDevice, dlerror()};

  Driver driver;
  if (const char* missing = resolve_all(driver.api_, library)) {
    return DriverError{kNoDevice, fmt::format("{} is not a usable CUDA driver: it lacks {}", path, missing)};
  }
  CRATON_TRY(driver.api_.cuInit(0U));
  CRATON_TRY(driver.api_.cuDriverGetVersion(&driver.version_));
  CRATON_TRY(driver.api_.cuDeviceGetCount(&driver.device_count_));
  if (driver.device_count_ == 0) return DriverError::from_call("cuDeviceGetCount", kNoDevice);
  return driver;
}

Result<int> Driver::find(std::string_view address) const {
  int ordinal = 0;
  if (!address.starts_with("GPU-") && !address.starts_with("MIG-")) {
    const auto [end, error] = std::from_chars(address.begin(), address.end(), ordinal);
    if (error != std::errc() || end != address.end() || ordinal < 0) {
      return DriverError{kInvalidDevice, "expected a device's number, or its UUID after GPU- or MIG-"};
    }
    if (ordinal >= device_count_) return no_such_device(ordinal, device_count_);
    return ordinal;
  }
  for (; ordinal < device_count_; ++ordinal) {
    DeviceId id = 0;
    RawUuid uuid{};
    CRATON_TRY(api_.cuDeviceGet(&id, ordinal));
    CRATON_TRY(api_.cuDeviceGetUuid(&uuid, id));
    if (address.substr(address.find('-') + 1) == spell(uuid)) return ordinal;
  }
  return DriverError{kInvalidDevice, "no device that the driver shows has that UUID"};
}

Result<DeviceInfo> Driver::describe(int ordinal) const {
  if (ordinal < 0 || ordinal >= device_count_) return no_such_device(ordinal, device_count_);
  DeviceInfo info;
  info.ordinal = ordinal;
  CRATON_TRY(api_.cuDeviceGet(&info.id, ordinal));
  std::array<char, 256> name{};
  CRATON_TRY(api_.cuDeviceGetName(name.data(), static_cast<int>(name.size() - 1), info.id));
  info.name = name.data();
  info.driver = fmt::format("CUDA {}, {}", version_, describe_library_of(api_));
  CRATON_TRY(api_.cuDeviceTotalMem(&info.memory_bytes, info.id));

  int has_watchdog = 0;
  for (auto [attribute, value] : {std::pair{kDeviceMajor, &info.major},
                                  {kDeviceMinor, &info.minor},
                                  {kDeviceMultiprocessors, &info.multiprocessors},
                                  {kDeviceThreadsPerMultiprocessor, &info.threads_per_multiprocessor},
                                  {kDeviceSharedBytesPerBlock, &info.shared_bytes_per_block},
                                  {kDeviceFloatToDoubleSpeed, &info.float_to_double_speed},
                                  {kDeviceHasWatchdog, &has_watchdog}}) {
    CRATON_TRY(api_.cuDeviceGetAttribute(value, attribute, info.id));
  }
  info.has_watchdog = has_watchdog != 0;
  return info;
}

}  // namespace craton::cuda
