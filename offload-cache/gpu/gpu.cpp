#include "offload-cache/gpu/gpu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "offload-cache/gpu/device/calibration.hpp"
#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/gpu/resident/residency.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"

namespace craton::offload {
namespace {

// A daemon thread's kernel must not keep the process alive.
constexpr std::chrono::seconds kLongestDrain(5);

// Page-locked memory is taken from the whole machine.
constexpr size_t kMostIdleLanes = 8;
constexpr size_t kMostIdleResultBytes = size_t{1} << 30;

// More do not copy faster than a bus can take it.
constexpr int kMostCopiers = 8;

}  // namespace

Gpu::Visit::Visit(Gpu& gpu, AtExit at_exit) : gpu_(gpu) {
  if (!gpu.is_open() && !gpu.is_gone_) std::call_once(gpu.device_opened_, &Gpu::open_device, &gpu);
  const std::scoped_lock lock(gpu.mutex_);
  if (gpu.is_gone_ || !gpu.is_open()) return;
  scope_.emplace(*gpu.device_);
  is_awaited_ = at_exit == AtExit::Awaited;
  if (is_awaited_) ++gpu.visits_;
}

Gpu::Visit::~Visit() {
  if (!scope_) return;
  if (const cuda::Result<void> left = scope_->leave(); !left) gpu_.note_failure("a loop", left.error().message);
  if (!is_awaited_) return;
  const std::scoped_lock lock(gpu_.mutex_);
  if (--gpu_.visits_ == 0 && gpu_.is_gone_) gpu_.visit_ended_.notify_all();
}

Gpu::Gpu(const Options& options)
    : ordinal_(options.device),
      measures_rates_(options.gpu && !options.is_repeatable()),
      times_every_kernel_(!options.report_file.empty() || options.shows_statistics || !options.trace_file.empty()),
      first_rates_(options.rates.value_or(Rates())),
      copiers_(std::min(options.cpu_threads > 0 ? options.cpu_threads : jit::available_cores(), kMostCopiers)),
      residency_(std::make_unique<Residency>(*this, options.smallest_resident_array)),
      rates_(first_rates_) {
  idle_lanes_.reserve(kMostIdleLanes);  // A destructor gives them back.
  if (options.is_repeatable()) {
    const Visit opening(*this);
  } else if (!cuda::Driver::is_installed()) {
    info();  // It fails at once, and says why.
  }
}

Gpu::~Gpu() = default;

bool Gpu::earn_start(double nanos_forgone) {
  if (is_described_ || nanos_forgone_ >= kNanosToEarnStart) return true;
  return nanos_forgone_.fetch_add(nanos_forgone) + nanos_forgone >= kNanosToEarnStart;
}

const cuda::DeviceInfo* Gpu::info() {
  std::call_once(driver_loaded_, &Gpu::load_driver, this);
  return known_info();
}

void Gpu::load_driver() {
  const timeline::Span span("load the driver", "");
  const cuda::Result<cuda::Driver> driver = cuda::Driver::load();
  if (!driver) return give_up(driver.error());
  cuda::Result<cuda::DeviceInfo> described = driver->describe(ordinal_);
  if (!described) return give_up(described.error());
  if (described->architecture() < cuda::kOldestArchitecture) {
    return give_up(
        {cuda::kInvalidDevice, fmt::format("{} is sm_{}, and the oldest that works is sm_{}", described->name,
                                           described->architecture(), cuda::kOldestArchitecture)});
  }
  driver_ = *driver;
  info_ = *std::move(described);
  is_described_ = true;
}

void Gpu::open_device() {
  if (info() == nullptr) return;
  const timeline::Span span("open the device", "");
  cuda::Result<std::unique_ptr<cuda::Device>> device = cuda::Device::open(*driver_, *info_);
  if (!device) return give_up(device.error());
  device_ = *std::move(device);
  memory_.emplace(*device_);
  if (measures_rates_) {
    const cuda::Result<Rates> measured = measure_rates(*device_, copiers_);
    rates_ = measured ? *measured : rates_;
    kDetails.log(LogLevel::Debug, "{}: --gpu-rates {}", measured ? "measured" : measured.error().message,
                 spell(rates_));
  }
  rates_.float_to_double_speed = info_->float_to_double_speed;
  if (device_->lost()) return give_up(device_->synchronize().error());
  is_open_.store(true, std::memory_order_release);
}

void Gpu::give_up(const cuda::DriverError& error) {
  is_absent_ = true;
  if (is_gone_.exchange(true)) return;  // The process is exiting, which is what has stopped the driver.
  kDecisions.log(LogLevel::Warn, "no GPU is available, so all loops run on the CPU: {}", error.message);
}

cuda::Result<Lane> Gpu::take_lane() {
  if (const std::scoped_lock lock(mutex_); !idle_lanes_.empty()) {
    Lane lane = std::move(idle_lanes_.back());
    idle_lanes_.pop_back();
    return lane;
  }
  cuda::Result<Bus> bus = Bus::create(*device_, copiers_);
  if (!bus) return bus.error();
  return Lane{*std::move(bus)};
}

void Gpu::give_back(Lane lane) {
  std::unique_lock lock(mutex_);
  size_t result_bytes = lane.results.size();
  for (const Lane& idle : idle_lanes_) result_bytes += idle.results.size();
  if (idle_lanes_.size() < kMostIdleLanes && result_bytes <= kMostIdleResultBytes) {
    return idle_lanes_.push_back(std::move(lane));
  }
  lock.unlock();
  retry_on_bad_alloc([&] { (void)lane.bus.stream().synchronize(); });
}

cuda::Result<Stopwatch> Gpu::take_stopwatch() {
  if (const std::scoped_lock lock(mutex_); !idle_stopwatches_.empty()) {
    Stopwatch stopwatch = std::move(idle_stopwatches_.back());
    idle_stopwatches_.pop_back();
    return stopwatch;
  }
  cuda::Result<cuda::Event> start = cuda::Event::create(*device_);
  if (!start) return start.error();
  cuda::Result<cuda::Event> stop = cuda::Event::create(*device_);
  if (!stop) return stop.error();
  return Stopwatch{*std::move(start), *std::move(stop)};
}

void Gpu::give_back(Stopwatch stopwatch) {
  const std::scoped_lock lock(mutex_);
  idle_stopwatches_.push_back(std::move(stopwatch));
}

void Gpu::note_failure(std::string_view method, std::string_view cause) {
  const bool lost = is_open() && device_->lost();
  const bool news = !is_gone_ && !(lost ? warned_of_loss_ : warned_of_failure_).exchange(true);
  const std::string_view outcome = lost ? "the device is lost, so all loops run on the CPU" : "the CPU does the work";
  if (news) {
    kDecisions.log(LogLevel::Warn, "gpu offload of {} failed; {}: {}", method, outcome, cause);
  } else {
    kDetails.log(LogLevel::Debug, "{} failed: {}", method, cause);
  }
}

void Gpu::count_upload(Ledger& ledger, uint64_t bytes) {
  bytes_to_device_ += bytes;
  ledger.bytes_to_device += bytes;
}

void Gpu::count_download(Ledger& ledger, uint64_t bytes) {
  bytes_to_host_ += bytes;
  ledger.bytes_to_host += bytes;
}

void Gpu::close() {
  std::unique_lock lock(mutex_);
  // A daemon thread's kernel may hold the residency for any length of time.
  if (visits_ == 0 && is_open()) {
    lock.unlock();
    residency_->drain();
    lock.lock();
  }
  is_gone_ = true;
  visit_ended_.wait_for(lock, kLongestDrain, [&] { return visits_ == 0; });
  if (is_open()) device_->abandon();
}

}  // namespace craton::offload
