#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "support/result.hpp"

// Our own declarations of the driver API, so that building needs no CUDA toolkit.
namespace craton::cuda {

using DeviceId = int;
using DevicePtr = unsigned long long;
struct RawContext;
struct RawStream;
struct RawEvent;
struct RawLink;
struct RawModule;
struct RawFunction;

using RawUuid = std::array<unsigned char, 16>;

struct RawCopy2D {
  struct Side {
    size_t x_bytes = 0;
    size_t y = 0;
    int memory_type = 0;
    const void* host = nullptr;
    DevicePtr device = 0;
    void* array = nullptr;
    size_t pitch = 0;
  };
  Side from;
  Side to;
  size_t width_bytes;
  size_t height;
};

#define CRATON_CUDA_CONSTANT(name, cuda_name, value) inline constexpr int name = value;
#include "cuda-bridge/driver_api.def"

// A sticky error ends all use of the device, and what only the device held is lost. After a passing one it still works.
enum class Persistence { Passing, Sticky, Unknown };

struct DriverError {
  int code;             // The driver's.
  std::string message;  // "cuMemAlloc: out of memory (CUDA_ERROR_OUT_OF_MEMORY)"

  static DriverError from_call(std::string_view function, int code);

  Persistence persistence() const;
  bool out_of_memory() const { return code == kOutOfMemory; }
};

template <typename T>
using Result = craton::Result<T, DriverError>;

// The driver must not be called once exit has begun. After this, every call in the process fails without reaching it.
void end_driver_calls();
bool have_driver_calls_ended();

template <typename Signature>
struct EntryPoint {
  const char* name;
  Signature* address = nullptr;

  template <typename... Args>
  Result<void> operator()(Args... args) const {
    const int code = have_driver_calls_ended() ? kDeinitialized : address(args...);
    if (code != kSuccess) return DriverError::from_call(name, code);
    return {};
  }
};

struct Api {
#define CRATON_CUDA_FUNCTION(name, suffix, ...) EntryPoint<int(__VA_ARGS__)> name{#name};
#include "cuda-bridge/driver_api.def"
};

}  // namespace craton::cuda
