#pragma once

#include <functional>
#include <string_view>

#include "cuda-sim/api/entry_points.hpp"
#include "cuda-sim/driver/driver.hpp"

namespace craton::sim {

enum class Needs : uint8_t {
  Nothing,
  Init,
  Context,  // a current one, and no sticky error
};

// Every entry point goes through here. It checks who is calling and when, injects failures, runs `body` under the
// driver's lock and turns what that throws into a result.
CUresult call(std::string_view function, Needs needs, const std::function<void(Driver&)>& body);

// The calling thread's CUstreamCaptureMode.
int& capture_mode();

// Runs a host function, which must not call the driver.
void run_host_function(void (*function)(void*), void* data);

// What a pointer argument points to.
template <class T>
T& non_null(T* pointer) {
  if (pointer == nullptr) violate(CUDA_ERROR_INVALID_VALUE, "a pointer argument is null");
  return *pointer;
}

inline void require_flags(uint64_t flags, uint64_t known) {
  if ((flags & ~known) != 0) violate(CUDA_ERROR_INVALID_VALUE, "unsupported flags {:#x}", flags);
}

}  // namespace craton::sim
