#include "cuda-bridge/device.hpp"

namespace craton::cuda {
namespace {

// A scope within one of the same device is not counted, and does nothing.
thread_local Device::Scope* innermost_scope = nullptr;

}  // namespace

Device::Scope::Scope(Device& device) : device_(device), outer_(innermost_scope) {
  if (outer_ == nullptr || &outer_->device_ != &device) innermost_scope = this;
}

Device::Scope::~Scope() {
  (void)leave();
  innermost_scope = outer_;
}

Result<void> Device::Scope::enter() {
  const Api& api = device_.api_;
  if (!host_context_) {
    RawContext* current = nullptr;
    CRATON_TRY(device_.note(api.cuCtxGetCurrent(&current)));
    if (current != device_.context_) CRATON_TRY(device_.note(api.cuCtxSetCurrent(device_.context_)));
    host_context_ = current;
  }
  if (!host_capture_mode_) {
    int mode = kRelaxedCaptureMode;
    CRATON_TRY(device_.note(api.cuThreadExchangeStreamCaptureMode(&mode)));
    host_capture_mode_ = mode;
  }
  return {};
}

// Also when the device is lost: the host may have another.
Result<void> Device::Scope::leave() {
  const Api& api = device_.api_;
  int mode = std::exchange(host_capture_mode_, std::nullopt).value_or(kRelaxedCaptureMode);
  RawContext* const context = std::exchange(host_context_, std::nullopt).value_or(device_.context_);
  Result<void> exchanged =
      mode != kRelaxedCaptureMode ? device_.note(api.cuThreadExchangeStreamCaptureMode(&mode)) : Result<void>();
  if (context != device_.context_) CRATON_TRY(device_.note(api.cuCtxSetCurrent(context)));
  return exchanged;
}

Result<std::unique_ptr<Device>> Device::open(const Driver& driver, int ordinal) {
  Result<DeviceInfo> info = driver.describe(ordinal);
  if (!info) return info.error();
  return open(driver, *info);
}

Result<std::unique_ptr<Device>> Device::open(const Driver& driver, const DeviceInfo& info) {
  RawContext* context = nullptr;
  CRATON_TRY(driver.api().cuDevicePrimaryCtxRetain(&context, info.id));
  return std::unique_ptr<Device>(new Device(driver.api(), info, context));
}

Device::~Device() {
  if (!lost()) (void)api_.cuDevicePrimaryCtxRelease(info_.id);
}

Result<size_t> Device::free_memory() {
  size_t free = 0;
  size_t total = 0;
  CRATON_TRY(call(&Api::cuMemGetInfo, &free, &total));
  return free;
}

Result<void> Device::synchronize() { return call(&Api::cuCtxSynchronize); }

Result<void> Device::in_context(const char* function, const std::function<Result<void>()>& invoke) {
  if (lost()) return DriverError::from_call(function, lost_to_);
  const Scope scope(*this);
  CRATON_TRY(innermost_scope->enter());
  return note(invoke());
}

Result<void> Device::note(Result<void> result) {
  const Persistence persistence = result ? Persistence::Passing : result.error().persistence();
  if (persistence == Persistence::Sticky || (persistence == Persistence::Unknown && !answers())) {
    lose(result.error().code);
  }
  return result;
}

// After a sticky error every call that needs the context fails, even one as harmless as this.
bool Device::answers() const {
  size_t free = 0;
  size_t total = 0;
  return static_cast<bool>(api_.cuMemGetInfo(&free, &total));
}

void Device::lose(int code) {
  int none = kSuccess;
  lost_to_.compare_exchange_strong(none, code);
}

}  // namespace craton::cuda
