#include "offload-cache/gpu/device/calibration.hpp"

#include <algorithm>
#include <vector>

#include "offload-cache/gpu/device/bus.hpp"
#include "offload-cache/observe/clock.hpp"

namespace craton::offload {
namespace {

constexpr size_t kSampleBytes = size_t{16} << 20;
constexpr int kCopiesOnDevice = 4;
// Kernels have the cores meanwhile, so that one try may show a quarter of the true rate.
constexpr int kTriesOnHost = 5;

// The first try also allocates, and any may be disturbed.
template <typename Step>
cuda::Result<double> best_nanos(int tries, const Step& step) {
  int64_t best = INT64_MAX;
  for (int i = 0; i < tries; ++i) {
    const int64_t start = now_nanos();
    CRATON_TRY(step());
    best = std::clamp<int64_t>(now_nanos() - start, 1, best);
  }
  return static_cast<double>(best);
}

cuda::Result<Rates> measure(const cuda::Device& device, Bus& bus, ThreadPool& pool, cuda::DevicePtr memory,
                            size_t bytes) {
  cuda::Stream& stream = bus.stream();
  std::vector<std::byte> host(2 * bytes);
  const auto on_device = [&](int tries, const auto& enqueue) {
    return best_nanos(tries, [&]() -> cuda::Result<void> {
      CRATON_TRY(enqueue());
      return stream.synchronize();
    });
  };
  const double host_copy = *best_nanos(kTriesOnHost, [&]() -> cuda::Result<void> {
    copy_bytes(pool, host.data() + bytes, host.data(), bytes);
    return {};
  });
  const double upload =
      CRATON_TRY_VALUE(on_device(kTriesOnHost, [&] { return bus.upload(memory, host.data(), bytes); }));
  const double round_trip = CRATON_TRY_VALUE(on_device(8, [&] { return stream.fill_words(memory, 0, 1); }));
  const double device_copies = CRATON_TRY_VALUE(on_device(2, [&]() -> cuda::Result<void> {
    for (int i = 0; i < kCopiesOnDevice; ++i) CRATON_TRY(stream.copy(memory + bytes, memory, bytes));
    return {};
  }));
  const auto size = static_cast<double>(bytes);
  return Rates{.bus_bytes_per_nano = size / upload,
               .launch_micros = prices::kFillsPerLaunch * round_trip / 1000,
               .gpu_operations_per_nano = prices::kOperationsPerNanoOfMultiprocessor * device.info().multiprocessors,
               .gpu_bytes_per_nano = 2 * kCopiesOnDevice * size / device_copies,
               .host_bytes_per_nano = 2 * size / host_copy};
}

}  // namespace

cuda::Result<Rates> measure_rates(cuda::Device& device, ThreadPool& pool) {
  const size_t bytes = std::min(kSampleBytes, device.info().memory_bytes / 16 * 4);
  const cuda::DeviceBuffer memory = CRATON_TRY_VALUE(cuda::DeviceBuffer::allocate(device, 2 * bytes));
  Bus bus = CRATON_TRY_VALUE(Bus::create(device, pool));
  cuda::Result<Rates> rates = measure(device, bus, pool, memory.address(), bytes);
  if (!rates) (void)bus.stream().synchronize();
  return rates;
}

}  // namespace craton::offload
