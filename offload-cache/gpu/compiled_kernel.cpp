#include "offload-cache/gpu/compiled_kernel.hpp"

#include <fmt/core.h>

namespace craton::offload {
namespace {

// A block holds its multiprocessor's room until its slowest thread ends, so of the sizes that fill a device the
// smaller ones do better. Left alone, the query picks the largest.
constexpr int kLargestChosenBlock = 256;

// Under a watchdog, the lower the limit, the more points a launch may take.
constexpr uint64_t kFirstPollLimit = 64;
constexpr uint64_t kFirstPollLimitUnderWatchdog = 4;

DiskCache::Key key_of(const cuda::DeviceInfo& device, const ptx::Kernel& source) {
  return DiskCache::Key({device.name, fmt::format("sm_{}{}", device.major, device.minor), device.driver, source.text});
}

cuda::Result<std::unique_ptr<CompiledKernel>> load(cuda::Device& device, const std::string& image,
                                                   const ptx::Kernel& source) {
  cuda::Result<cuda::Module> module = cuda::Module::load(device, image);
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
  return std::make_unique<CompiledKernel>(source, *std::move(module), *function, occupancy,
                                          device.info().has_watchdog ? kFirstPollLimitUnderWatchdog : kFirstPollLimit);
}

}  // namespace

std::unique_ptr<CompiledKernel> CompiledKernel::find(cuda::Device& device, const DiskCache& cache,
                                                     const ptx::Kernel& source) {
  const std::optional<std::string> image = cache.find(key_of(device.info(), source));
  if (!image) return nullptr;
  cuda::Result<std::unique_ptr<CompiledKernel>> loaded = load(device, *image, source);
  return loaded ? *std::move(loaded) : nullptr;
}

cuda::Result<std::unique_ptr<CompiledKernel>> CompiledKernel::compile(cuda::Device& device, DiskCache& cache,
                                                                      const ptx::Kernel& source) {
  const cuda::Result<std::string> image = cuda::compile_to_image(device, source.text);
  if (!image) return image.error();
  cache.store(key_of(device.info(), source), *image);
  return load(device, *image, source);
}

}  // namespace craton::offload
