#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "offload-cache/config/options.hpp"
#include "offload-cache/gpu/device/bus.hpp"
#include "offload-cache/gpu/device/kernel_status.hpp"
#include "offload-cache/gpu/device/memory_pool.hpp"
#include "offload-cache/kernels/background.hpp"
#include "offload-cache/observe/statistics.hpp"
#include "support/service_thread.hpp"

namespace craton::offload {

// Times one kernel by the device's own clock.
struct KernelTimer {
  cuda::Event start;
  cuda::Event stop;
  std::function<void(double nanos)> listener = {};
};

// The stream and the pinned memory that one launch has to itself. They are pooled.
struct Channel {
  Bus bus;
  cuda::PinnedBuffer results = {};  // They wait here until the launch is known to hold.
  KernelStatus status = {};
  std::vector<std::byte> small_inputs = {};  // As they are to lie on the device.
};

// The chosen device, if there turns out to be one, shared by all Java threads. Starting a driver takes up to seconds,
// so it is left alone until loops have earned it or the user asks for the device, and exit does not wait for it.
class DeviceContext {
 public:
  // Opens the device, unless that has been done, and keeps close() waiting. The driver may be called, and the
  // functions that return a part of the device, only within a scope that converts to true.
  class Scope {
   public:
    // Exit does not wait for work that leaves nothing running on the device, such as a compile.
    enum class AtExit : bool { Awaited, Dropped };

    explicit Scope(DeviceContext& context, AtExit at_exit = AtExit::Awaited);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    explicit operator bool() const { return scope_.has_value(); }

   private:
    DeviceContext& context_;
    bool is_awaited_ = false;
    std::optional<cuda::Device::Scope> scope_;  // Unless it was refused.
  };

  // It must never be destroyed.
  explicit DeviceContext(const Options& options);
  // Warns at once if there is no driver. If it `opens` the device, no choice depends on how long that takes.
  void take_first_look(bool opens);
  // For one that was made for kUnassignedDevice. Until now it has been usable, but has refused every Scope.
  void assign(int ordinal) { ordinal_ = ordinal; }

  // These never wait. It is usable until it is known not to be.
  bool usable() const { return !is_gone_.load(std::memory_order_relaxed) && !(is_open() && device_->lost()); }
  bool is_open() const { return is_open_.load(std::memory_order_acquire); }
  const Rates& rates() const { return is_open() ? rates_ : default_rates_; }
  // Null until the driver has started, and if there is no device.
  const cuda::DeviceInfo* known_info() const { return is_described_ && !is_absent_ ? &*info_ : nullptr; }
  // Adds time that the device would have saved, and says whether that has paid for starting the driver.
  bool earn_start(double nanos_forgone);

  // Starts the driver, and waits for it. Null if there is no device.
  const cuda::DeviceInfo* info();

  Background& background() { return background_; }
  ThreadPool& copiers() { return copiers_; }
  bool times_every_kernel() const { return times_every_kernel_; }

  cuda::Device& device() const { return *device_; }
  MemoryPool& memory() { return *memory_; }
  cuda::Result<std::unique_ptr<Channel>> take_channel();
  void give_back(std::unique_ptr<Channel> channel);
  cuda::Result<KernelTimer> take_timer();
  // Tells its listener and gives it back. Its stream must have been waited for.
  cuda::Result<void> report(KernelTimer timer);

  // Warns of the first failure, and of the loss of the device. Others would only repeat it, so they are details.
  void note_failure(std::string_view method, std::string_view cause);

  void count_upload(NestStats& stats, uint64_t bytes);
  void count_download(NestStats& stats, uint64_t bytes);
  uint64_t bytes_to_device() const { return bytes_to_device_; }
  uint64_t bytes_to_host() const { return bytes_to_host_; }

  // Lets running launches end, up to the deadline, and refuses every later Scope.
  void close(Deadline deadline);
  bool is_open_and_idle();

 private:
  bool is_assigned_or_warn();
  void load_driver();
  void open_device();
  void give_up(const cuda::DriverError& error);

  std::atomic<int> ordinal_;
  const bool measures_rates_;
  const bool times_every_kernel_;
  const Rates default_rates_;
  Background background_{"craton-context"};
  ThreadPool copiers_;

  std::once_flag driver_loaded_;
  std::optional<cuda::Driver> driver_;
  std::optional<cuda::DeviceInfo> info_;
  std::once_flag device_opened_;
  std::unique_ptr<cuda::Device> device_;
  std::optional<MemoryPool> memory_;
  Rates rates_;
  std::atomic<double> nanos_forgone_ = 0;
  std::atomic<bool> is_described_ = false;
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> is_absent_ = false;
  std::atomic<bool> is_gone_ = false;  // Absent or closed.

  std::atomic<bool> warned_of_no_assignment_ = false;
  std::atomic<bool> warned_of_failure_ = false;
  std::atomic<bool> warned_of_loss_ = false;
  std::atomic<uint64_t> bytes_to_device_ = 0;
  std::atomic<uint64_t> bytes_to_host_ = 0;

  std::mutex mutex_;
  std::condition_variable scope_ended_;
  int scopes_ = 0;
  std::vector<std::unique_ptr<Channel>> idle_channels_;
  std::vector<KernelTimer> idle_timers_;
};

}  // namespace craton::offload
