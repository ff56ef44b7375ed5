#pragma once

#include <deque>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda-bridge/memory.hpp"
#include "cuda-bridge/stream.hpp"

namespace craton::twins {

// One module on device 0, with every driver error an exception. Copies are waited for, and launches only queued.
class Gpu {
 public:
  explicit Gpu(const std::string& ptx);

  // Buffers live as long as the Gpu.
  template <typename T>
  cuda::DevicePtr allocate(size_t count) {
    return buffers_.emplace_back(must(cuda::DeviceBuffer::allocate(*device_, count * sizeof(T)))).address();
  }

  template <typename T>
  cuda::DevicePtr upload(const std::vector<T>& values) {
    cuda::DevicePtr address = allocate<T>(values.size());
    finish(stream_.upload(address, values.data(), values.size() * sizeof(T)));
    return address;
  }

  template <typename T>
  std::vector<T> download(cuda::DevicePtr address, size_t count) {
    std::vector<T> values(count);
    finish(stream_.download(values.data(), address, count * sizeof(T)));
    return values;
  }

  template <typename... Args>
  void launch(const std::string& kernel, const cuda::LaunchShape& shape, Args... args) {
    timed_launch(function(kernel), shape, {cuda::argument(args)...});
  }

  int resident_threads() const { return device_->info().multiprocessors * device_->info().threads_per_multiprocessor; }
  // Waits for the launches since it was last asked.
  double take_kernel_ms();

 private:
  template <typename T>
  static T must(cuda::Result<T>&& result) {
    if (!result) throw std::runtime_error(result.error().message);
    if constexpr (!std::is_void_v<T>) return *std::move(result);
  }

  struct Stopwatch {
    cuda::Event start;
    cuda::Event end;
  };

  const cuda::Function& function(const std::string& name);
  void finish(cuda::Result<void> enqueued);
  void timed_launch(const cuda::Function& kernel, const cuda::LaunchShape& shape,
                    const std::vector<cuda::Argument>& arguments);

  std::unique_ptr<cuda::Device> device_;
  cuda::Module module_;
  cuda::Stream stream_;
  std::map<std::string, cuda::Function> functions_;
  std::deque<Stopwatch> stopwatches_;
  size_t stopwatches_in_use_ = 0;
  std::vector<cuda::DeviceBuffer> buffers_;
};

}  // namespace craton::twins
