#include "offload-cache/gpu/device/device_context.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "offload-cache/gpu/device/calibration.hpp"
#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "support/machine.hpp"

namespace craton::offload {
namespace {

// Page-locked memory is taken from the whole machine.
constexpr size_t kMostIdleChannels = 8;
constexpr size_t kMostIdleResultBytes = size_t{1} << 30;

constexpr int kMostCopiers = 1024;

template <typename T>
T pop(std::vector<T>& items) {
  T last = std::move(items.back());
  items.pop_back();
  return last;
}

}  // namespace

DeviceContext::Scope::Scope(DeviceContext& context, AtExit at_exit) : context_(context) {
  if (!context.is_open() && !context.is_gone_ && context.is_assigned_or_warn())
    std::call_once(context.device_opened_, &DeviceContext::open_device, &context);
  const std::scoped_lock lock(context.mutex_);
  if (context.is_gone_ || !context.is_open()) return;
  scope_.emplace(*context.device_);
  is_awaited_ = at_exit == AtExit::Awaited;
  if (is_awaited_) ++context.scopes_;
}

DeviceContext::Scope::~Scope() {
  if (!scope_) return;
  if (const cuda::Result<void> left = scope_->leave(); !left) context_.note_failure("a loop", left.error().message);
  if (!is_awaited_) return;
  const std::scoped_lock lock(context_.mutex_);
  if (--context_.scopes_ == 0 && context_.is_gone_) context_.scope_ended_.notify_all();
}

DeviceContext::DeviceContext(const Options& options)
    : ordinal_(options.device),
      measures_rates_(options.gpu && !options.is_repeatable()),
      times_every_kernel_(!options.report_file.empty() || options.shows_statistics || !options.trace_file.empty()),
      default_rates_(options.rates.value_or(Rates())),
      copiers_(std::min(options.cpu_threads > 0 ? options.cpu_threads : usable_processors(), kMostCopiers)),
      rates_(default_rates_) {
  idle_channels_.reserve(kMostIdleChannels);  // A destructor gives them back.
}

void DeviceContext::take_first_look(bool opens) {
  if (ordinal_ == kUnassignedDevice) return;
  if (opens) {
    const Scope opening(*this);
  } else if (!cuda::Driver::is_installed()) {
    info();  // It fails at once, and says why.
  }
}

bool DeviceContext::earn_start(double nanos_forgone) {
  const bool is_earned = is_described_ || nanos_forgone_ >= prices::kDriverStart ||
                         nanos_forgone_.fetch_add(nanos_forgone) + nanos_forgone >= prices::kDriverStart;
  return is_earned && is_assigned_or_warn();
}

bool DeviceContext::is_assigned_or_warn() {
  if (ordinal_ != kUnassignedDevice) return true;
  if (!warned_of_no_assignment_.exchange(true)) {
    kDecisions.log(LogLevel::Warn, "no GPU has been assigned to this process, so loops run on the CPU until one is");
  }
  return false;
}

const cuda::DeviceInfo* DeviceContext::info() {
  if (ordinal_ == kUnassignedDevice) return nullptr;
  std::call_once(driver_loaded_, &DeviceContext::load_driver, this);
  return known_info();
}

void DeviceContext::load_driver() {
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

void DeviceContext::open_device() {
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

void DeviceContext::give_up(const cuda::DriverError& error) {
  is_absent_ = true;
  if (is_gone_.exchange(true)) return;  // The process is exiting, which is what has stopped the driver.
  kDecisions.log(LogLevel::Warn, "no GPU is available, so all loops run on the CPU: {}", error.message);
}

cuda::Result<std::unique_ptr<Channel>> DeviceContext::take_channel() {
  if (const std::scoped_lock lock(mutex_); !idle_channels_.empty()) return pop(idle_channels_);
  Bus bus = CRATON_TRY_VALUE(Bus::create(*device_, copiers_));
  return std::make_unique<Channel>(std::move(bus));
}

void DeviceContext::give_back(std::unique_ptr<Channel> channel) {
  std::unique_lock lock(mutex_);
  size_t result_bytes = channel->results.size();
  for (const std::unique_ptr<Channel>& idle : idle_channels_) result_bytes += idle->results.size();
  if (idle_channels_.size() < kMostIdleChannels && result_bytes <= kMostIdleResultBytes) {
    return idle_channels_.push_back(std::move(channel));
  }
  lock.unlock();
  retry_on_bad_alloc([&] { (void)channel->bus.stream().synchronize(); });
}

cuda::Result<KernelTimer> DeviceContext::take_timer() {
  if (const std::scoped_lock lock(mutex_); !idle_timers_.empty()) return pop(idle_timers_);
  cuda::Event start = CRATON_TRY_VALUE(cuda::Event::create(*device_));
  cuda::Event stop = CRATON_TRY_VALUE(cuda::Event::create(*device_));
  return KernelTimer{std::move(start), std::move(stop)};
}

cuda::Result<void> DeviceContext::report(KernelTimer timer) {
  const float milliseconds = CRATON_TRY_VALUE(timer.stop.milliseconds_since(timer.start));
  timer.listener(milliseconds * 1e6);
  const std::scoped_lock lock(mutex_);
  idle_timers_.push_back(std::move(timer));
  return {};
}

void DeviceContext::note_failure(std::string_view method, std::string_view cause) {
  const bool lost = is_open() && device_->lost();
  const bool news = !is_gone_ && !(lost ? warned_of_loss_ : warned_of_failure_).exchange(true);
  const std::string_view outcome = lost ? "the device is lost, so all loops run on the CPU" : "the CPU does the work";
  if (news) {
    kDecisions.log(LogLevel::Warn, "gpu offload of {} failed; {}: {}", method, outcome, cause);
  } else {
    kDetails.log(LogLevel::Debug, "{} failed: {}", method, cause);
  }
}

void DeviceContext::count_upload(NestStats& stats, uint64_t bytes) {
  bytes_to_device_ += bytes;
  stats.bytes_to_device += bytes;
}

void DeviceContext::count_download(NestStats& stats, uint64_t bytes) {
  bytes_to_host_ += bytes;
  stats.bytes_to_host += bytes;
}

bool DeviceContext::is_open_and_idle() {
  const std::scoped_lock lock(mutex_);
  return scopes_ == 0 && is_open();
}

void DeviceContext::close(Deadline deadline) {
  std::unique_lock lock(mutex_);
  is_gone_ = true;
  scope_ended_.wait_until(lock, deadline, [&] { return scopes_ == 0; });
  if (is_open()) device_->abandon();
}

}  // namespace craton::offload
