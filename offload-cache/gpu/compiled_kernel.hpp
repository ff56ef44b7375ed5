#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "cuda-bridge/module.hpp"
#include "ptx-emitter/launch/geometry.hpp"
#include "ptx-emitter/launch/kernel.hpp"
#include "support/disk_cache.hpp"

namespace craton::offload {

// A kernel that the driver has loaded.
struct CompiledKernel {
  // Null unless the cache has its image for this device and driver, and the driver takes that.
  static std::unique_ptr<CompiledKernel> find(cuda::Device& device, const DiskCache& cache, const ptx::Kernel& source);
  // Leaves its image in the cache.
  static cuda::Result<std::unique_ptr<CompiledKernel>> compile(cuda::Device& device, DiskCache& cache,
                                                               const ptx::Kernel& source);

  // Of threads that find the same limit too low, only one raises it.
  void raise_poll_limit(uint64_t too_low) { poll_limit.compare_exchange_strong(too_low, 16 * too_low); }

  const ptx::Kernel source;
  const cuda::Module module;
  const cuda::Function function;
  const ptx::Occupancy occupancy;
  // How often a point may poll the fault record before it gives up, which bounds a loop that Java would never have
  // reached. It is raised each time that a point gives up, and so soon covers the loops that do end.
  std::atomic<uint64_t> poll_limit;
};

}  // namespace craton::offload
