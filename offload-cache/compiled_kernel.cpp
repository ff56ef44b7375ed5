#include "offload-cache/compiled_kernel.hpp"

namespace craton::offload {
namespace {

// A block holds its multiprocessor's room until its slowest thread ends, so of the sizes that fill a device the
// smaller ones do better. Left alone, the query picks the largest.
constexpr int kLargestChosenBlock = 256;

}  // namespace

cuda::Result<std::unique_ptr<CompiledKernel>> CompiledKernel::compile(cuda::Device& device, ptx::Kernel source) {
  cuda::Result<cuda::Module> module = cuda::Module::compile(device, source.text);
  if (!module) return module.error();
  const cuda::Result<cuda::Function> function = module->function(source.entry);
  if (!function) return function.error();
  const cuda::Result<cuda::Occupancy> best = function->best_occupancy(0, kLargestChosenBlock);
  if (!best) return best.error();

  ptx::Occupancy occupancy;
  occupancy.best_block = best->threads_per_block;
  occupancy.largest_block = function->attributes().max_threads_per_block;
  occupancy.blocks_to_fill_device = best->blocks_to_fill_device;
  occupancy.multiprocessors = device.info().multiprocessors;
  return std::make_unique<CompiledKernel>(std::move(source), *std::move(module), *function, occupancy);
}

void CompiledKernel::grow_patience(uint64_t too_little) {
  constexpr uint64_t kGrowth = 16;
  patience_.compare_exchange_strong(too_little, too_little * kGrowth, std::memory_order_relaxed);
}

}  // namespace craton::offload
