#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "cuda-bridge/driver.hpp"

namespace craton::cuda {

// A device and its primary context, usable from any thread. It must outlive everything made from it.
//
// From the first sticky error on, the device is lost: every operation returns that error's code without reaching the
// driver, and handles are dropped without being released.
class Device {
 public:
  // Lends the calling thread to the device. The thread may be an embedding host's, with a context of its own, and
  // another thread may be capturing a graph, which by default forbids this one to allocate or wait. So the first call
  // in a scope makes our context current and relaxes the capture mode, and the end of the scope puts both back. A call
  // outside any scope has one of its own.
  class Scope {
   public:
    explicit Scope(Device& device);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    // Puts them back now, for a caller that wants to know of a failure.
    Result<void> leave();

   private:
    friend class Device;

    Result<void> enter();

    Device& device_;
    Scope* const outer_;
    std::optional<RawContext*> host_context_;
    std::optional<int> host_capture_mode_;
  };

  static Result<std::unique_ptr<Device>> open(const Driver& driver, int ordinal);
  static Result<std::unique_ptr<Device>> open(const Driver& driver, const DeviceInfo& info);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const DeviceInfo& info() const { return info_; }
  bool lost() const { return lost_to_.load(std::memory_order_acquire) != kSuccess; }

  // A hint only: another process may take the memory first.
  Result<size_t> free_memory();

  // Waits for the work of every stream.
  Result<void> synchronize();

  // Treats the device as lost from now on.
  void abandon() { lose(kDeinitialized); }

  // Whether the driver has a function that older ones lack.
  template <typename Signature>
  bool offers(EntryPoint<Signature> Api::* function) const {
    return (api_.*function).address != nullptr;
  }

  // Calls a driver function with the context current, as in call(&Api::cuMemFree, address).
  template <typename Signature, typename... Args>
  Result<void> call(EntryPoint<Signature> Api::* function, Args... args) {
    const EntryPoint<Signature>& entry = api_.*function;
    auto invoke = [&] { return entry(args...); };
    return in_context(entry.name, std::ref(invoke));
  }

 private:
  Device(const Api& api, DeviceInfo info, RawContext* context) : api_(api), info_(std::move(info)), context_(context) {}

  Result<void> in_context(const char* function, const std::function<Result<void>()>& invoke);
  Result<void> note(Result<void> result);
  bool answers() const;
  void lose(int code);

  const Api api_;
  const DeviceInfo info_;
  RawContext* const context_;
  std::atomic<int> lost_to_ = kSuccess;
};

// The one owner of a driver resource, which the function `kRelease` gives back.
template <typename Raw, auto kRelease>
class Owned {
 public:
  Owned() = default;
  Owned(Device& device, Raw raw) : device_(&device), raw_(raw) {}
  Owned(Owned&& other) noexcept : device_(other.device_), raw_(std::exchange(other.raw_, Raw{})) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(device_, other.device_);
    std::swap(raw_, other.raw_);
    return *this;
  }
  // A failed release leaks the resource. If the failure is sticky, the device's next operation reports it.
  ~Owned() {
    if (raw_ != Raw{}) (void)device_->call(kRelease, raw_);
  }

  Device& device() const { return *device_; }
  Raw get() const { return raw_; }

 private:
  Device* device_ = nullptr;
  Raw raw_{};
};

}  // namespace craton::cuda
