#pragma once

#include <vector>

#include "cuda-bridge/driver_api.hpp"
#include "vm/runtime/object.hpp"

namespace craton::offload {

class Gpu;

// A copy between the same stretch of several Java arrays and rows of device memory.
struct RowCopy {
  bool to_device = false;
  cuda::DevicePtr address = 0;
  size_t pitch = 0;              // From one row to the next, on the device.
  std::vector<vm::Array*> rows;  // The caller keeps them alive.
  size_t offset = 0;             // In each array's elements, in bytes.
  size_t row_bytes = 0;
};

// Waits, during a Gpu::Scope.
cuda::Result<void> copy_rows(Gpu& gpu, const RowCopy& copy);

}  // namespace craton::offload
