// A driver whose devices own up to no more threads than a T4 has, so that they take to tiles at the sizes of a test.
// All else is found in the libcuda.so.1 to which it is linked, real or simulated.

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>

namespace {

constexpr int kMultiprocessorCount = 16;  // The attribute.
constexpr int kMostMultiprocessors = 40;
constexpr int kMostThreads = kMostMultiprocessors * 1024;

}  // namespace

extern "C" [[gnu::visibility("default")]] int cuDeviceGetAttribute(int* value, int attribute, int device) {
  static const auto real = reinterpret_cast<decltype(&cuDeviceGetAttribute)>(dlsym(RTLD_NEXT, __func__));
  const int result = real(value, attribute, device);
  if (result == 0 && attribute == kMultiprocessorCount) *value = std::min(*value, kMostMultiprocessors);
  return result;
}

extern "C" [[gnu::visibility("default")]] int cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                                               void* function,
                                                                               size_t (*shared_bytes_for)(int),
                                                                               size_t shared_bytes, int thread_limit) {
  static const auto real = reinterpret_cast<decltype(&cuOccupancyMaxPotentialBlockSize)>(dlsym(RTLD_NEXT, __func__));
  const int result = real(blocks, threads, function, shared_bytes_for, shared_bytes, thread_limit);
  if (result == 0 && *threads > 0) *blocks = std::min(*blocks, kMostThreads / *threads);
  return result;
}
