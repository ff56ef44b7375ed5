#include "cuda-bridge/memory.hpp"

namespace craton::cuda {

Result<DeviceBuffer> DeviceBuffer::allocate(Device& device, size_t bytes) {
  DevicePtr address = 0;
  if (bytes != 0) CRATON_TRY(device.call(&Api::cuMemAlloc, &address, bytes));
  return DeviceBuffer(device, address, bytes);
}

Result<PinnedBuffer> PinnedBuffer::allocate(Device& device, size_t bytes) {
  void* data = nullptr;
  if (bytes != 0) CRATON_TRY(device.call(&Api::cuMemHostAlloc, &data, bytes, 0U));
  return PinnedBuffer(device, data, bytes);
}

}  // namespace craton::cuda
