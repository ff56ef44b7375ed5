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
class CompiledKernel {
 public:
  // Null unless the cache has its image for this device and driver, and the driver takes that.
  static std::unique_ptr<CompiledKernel> find(cuda::Device& device, const DiskCache& cache, const ptx::Kernel& source);
  // Leaves its image in the cache.
  static cuda::Result<std::unique_ptr<CompiledKernel>> compile(cuda::Device& device, DiskCache& cache,
                                                               const ptx::Kernel& source);

  CompiledKernel(ptx::Kernel source, cuda::Module module, cuda::Function function, ptx::Occupancy occupancy,
                 uint64_t patience)
      : source_(std::move(source)),
        module_(std::move(module)),
        function_(function),
        occupancy_(occupancy),
        patience_(patience) {}

  const ptx::Kernel& source() const { return source_; }
  const cuda::Function& function() const { return function_; }
  const ptx::Occupancy& occupancy() const { return occupancy_; }

  // See ptx::FaultRecord. It grows each time that a point gives up, and so soon covers the loops that do end.
  uint64_t patience() const { return patience_.load(std::memory_order_relaxed); }
  void grow_patience(uint64_t too_little);
  void take_patience_of(const CompiledKernel& other) { patience_ = other.patience(); }

 private:
  const ptx::Kernel source_;
  const cuda::Module module_;
  const cuda::Function function_;
  const ptx::Occupancy occupancy_;
  std::atomic<uint64_t> patience_;
};

}  // namespace craton::offload
