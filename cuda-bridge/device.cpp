#include "cuda-bridge/device.hpp"

namespace craton::cuda {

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

// A thread of an embedding host may have a context of its own, which it gets back. Any other thread keeps ours.
Result<void> Device::in_context(const char* function, const std::function<Result<void>()>& invoke) {
  if (lost()) return DriverError::from_call(function, lost_to_);
  RawContext* current = nullptr;
  CRATON_TRY(note(api_.cuCtxGetCurrent(&current)));
  if (current != context_) CRATON_TRY(note(api_.cuCtxSetCurrent(context_)));
  Result<void> result = note(invoke());
  if (current != context_ && current != nullptr) (void)note(api_.cuCtxSetCurrent(current));
  return result;
}

Result<void> Device::note(Result<void> result) {
  if (!result && result.error().sticky()) lose(result.error().code);
  return result;
}

void Device::lose(int code) {
  int none = kSuccess;
  lost_to_.compare_exchange_strong(none, code);
}

}  // namespace craton::cuda
