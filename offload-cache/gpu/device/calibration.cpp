#include "offload-cache/gpu/device/calibration.hpp"

#include <algorithm>
#include <vector>

#include "offload-cache/gpu/device/bus.hpp"
#include "offload-cache/observe/clock.hpp"

namespace craton::offload {
namespace {

constexpr size_t kSampleBytes = size_t{16} << 20;
constexpr int kCopiesOnDevice = 4;

// The first try also allocates, and any may be disturbed.
template <typename Step>
cuda::Result<void> time_best(int tries, double& nanos, const Step& step) {
  for (int i = 0; i < tries; ++i) {
    const int64_t start = now_nanos();
    CRATON_TRY(step());
    const auto taken = static_cast<double>(std::max<int64_t>(now_nanos() - start, 1));
    nanos = i == 0 ? taken : std::min(nanos, taken);
  }
  return {};
}

cuda::Result<Rates> measure(Bus& bus, ThreadPool& pool, cuda::DevicePtr memory, size_t bytes) {
  cuda::Stream& stream = bus.stream();
  std::vector<std::byte> host(2 * bytes);
  double host_copy = 0;
  double round_trip = 0;
  double upload = 0;
  double device_copies = 0;
  CRATON_TRY(time_best(2, host_copy, [&]() -> cuda::Result<void> {
    copy_bytes(pool, host.data() + bytes, host.data(), bytes);
    return {};
  }));
  CRATON_TRY(time_best(2, upload, [&]() -> cuda::Result<void> {
    CRATON_TRY(bus.upload(memory, host.data(), bytes));
    return stream.synchronize();
  }));
  CRATON_TRY(time_best(8, round_trip, [&]() -> cuda::Result<void> {
    CRATON_TRY(stream.fill_words(memory, 0, 1));
    return stream.synchronize();
  }));
  CRATON_TRY(time_best(2, device_copies, [&]() -> cuda::Result<void> {
    for (int i = 0; i < kCopiesOnDevice; ++i) CRATON_TRY(stream.copy(memory + bytes, memory, bytes));
    return stream.synchronize();
  }));
  const auto size = static_cast<double>(bytes);
  return Rates{.bus_bytes_per_nano = size / upload,
               .launch_micros = prices::kFillsPerLaunch * round_trip / 1000,
               .gpu_bytes_per_nano = 2 * kCopiesOnDevice * size / device_copies,
               .host_bytes_per_nano = 2 * size / host_copy};
}

}  // namespace

cuda::Result<Rates> measure_rates(cuda::Device& device, ThreadPool& pool) {
  const size_t bytes = std::min(kSampleBytes, device.info().memory_bytes / 16 * 4);
  const cuda::Result<cuda::DeviceBuffer> memory = cuda::DeviceBuffer::allocate(device, 2 * bytes);
  if (!memory) return memory.error();
  cuda::Result<Bus> bus = Bus::create(device, pool);
  if (!bus) return bus.error();
  cuda::Result<Rates> rates = measure(*bus, pool, memory->address(), bytes);
  if (rates) {
    rates->gpu_operations_per_nano = prices::kOperationsPerNanoOfMultiprocessor * device.info().multiprocessors;
  } else {
    (void)bus->stream().synchronize();
  }
  return rates;
}

}  // namespace craton::offload
