#include "offload-cache/gpu.hpp"

#include <chrono>

#include "offload-cache/loggers.hpp"

namespace craton::offload {
namespace {

// A daemon thread's kernel must not keep the process alive.
constexpr std::chrono::seconds kLongestDrain(5);

// Page-locked memory is taken from the whole machine.
constexpr size_t kMostIdleLanes = 8;
constexpr size_t kMostIdleStagingBytes = size_t{1} << 30;

}  // namespace

Gpu::Visit::Visit(Gpu& gpu) : gpu_(gpu) {
  const std::scoped_lock lock(gpu.mutex_);
  let_in_ = !gpu.closed_;
  ++gpu.visits_;
}

Gpu::Visit::~Visit() {
  const std::scoped_lock lock(gpu_.mutex_);
  if (--gpu_.visits_ == 0) gpu_.visit_ended_.notify_all();
}

cuda::Result<std::unique_ptr<Gpu>> Gpu::open(int ordinal, bool times_kernels) {
  const cuda::Result<cuda::Driver> driver = cuda::Driver::load();
  if (!driver) return driver.error();
  cuda::Result<std::unique_ptr<cuda::Device>> device = cuda::Device::open(*driver, ordinal);
  if (!device) return device.error();
  return std::make_unique<Gpu>(*std::move(device), times_kernels);
}

Gpu::Gpu(std::unique_ptr<cuda::Device> device, bool times_kernels)
    : device_(std::move(device)), times_kernels_(times_kernels), memory_(*device_) {}

cuda::Result<Lane> Gpu::take_lane() {
  if (const std::scoped_lock lock(mutex_); !idle_lanes_.empty()) {
    Lane lane = std::move(idle_lanes_.back());
    idle_lanes_.pop_back();
    return lane;
  }
  cuda::Result<cuda::Stream> stream = cuda::Stream::create(*device_);
  if (!stream) return stream.error();
  if (!times_kernels_) return Lane{*std::move(stream), std::nullopt, {}};
  cuda::Result<cuda::Event> start = cuda::Event::create(*device_);
  if (!start) return start.error();
  cuda::Result<cuda::Event> stop = cuda::Event::create(*device_);
  if (!stop) return stop.error();
  return Lane{*std::move(stream), Lane::Stopwatch{*std::move(start), *std::move(stop)}, {}};
}

void Gpu::give_back(Lane lane) {
  const std::scoped_lock lock(mutex_);
  size_t staging_bytes = lane.staging.size();
  for (const Lane& idle : idle_lanes_) staging_bytes += idle.staging.size();
  if (idle_lanes_.size() < kMostIdleLanes && staging_bytes <= kMostIdleStagingBytes) {
    idle_lanes_.push_back(std::move(lane));
  }
}

void Gpu::note_failure(std::string_view method, std::string_view cause) {
  const bool lost = device_->lost();
  const bool news = !closed_ && !(lost ? warned_of_loss_ : warned_of_failure_).exchange(true);
  const std::string_view outcome = lost ? "the device is lost, so all loops run on the CPU" : "the CPU does the work";
  if (news) {
    kDecisions.log(LogLevel::Warn, "gpu offload of {} failed; {}: {}", method, outcome, cause);
  } else {
    kDetails.log(LogLevel::Debug, "{} failed: {}", method, cause);
  }
}

void Gpu::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  visit_ended_.wait_for(lock, kLongestDrain, [&] { return visits_ == 0; });
  device_->abandon();
}

}  // namespace craton::offload
