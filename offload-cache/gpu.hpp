#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "cuda-bridge/memory.hpp"
#include "cuda-bridge/stream.hpp"
#include "offload-cache/background.hpp"
#include "offload-cache/memory_pool.hpp"

namespace craton::offload {

// What one launch needs to itself, and the next can use again.
struct Lane {
  struct Stopwatch {
    cuda::Event start;
    cuda::Event stop;
  };

  cuda::Stream stream;
  std::optional<Stopwatch> stopwatch;
  cuda::PinnedBuffer staging;
};

// The chosen device, shared by all Java threads. Everything but usable() may wait.
class Gpu {
 public:
  // Keeps close() waiting. The driver may be called only during a visit that was let in.
  class Visit {
   public:
    explicit Visit(Gpu& gpu);
    ~Visit();
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    explicit operator bool() const { return let_in_; }

   private:
    Gpu& gpu_;
    bool let_in_;
  };

  static cuda::Result<std::unique_ptr<Gpu>> open(int ordinal, bool times_kernels);
  Gpu(std::unique_ptr<cuda::Device> device, bool times_kernels);

  bool usable() const { return !closed_.load(std::memory_order_relaxed) && !device_->lost(); }
  cuda::Device& device() const { return *device_; }
  MemoryPool& memory() { return memory_; }
  Background& background() { return background_; }

  cuda::Result<Lane> take_lane();
  void give_back(Lane lane);  // Its stream must be idle.

  // Warns of the first failure, and of the loss of the device. Others would only repeat it, so they are details.
  void note_failure(std::string_view method, std::string_view cause);

  // Lets running launches end, within reason, and makes no driver call after that.
  void close();

  std::atomic<uint64_t> bytes_to_device = 0;
  std::atomic<uint64_t> bytes_to_host = 0;

 private:
  const std::unique_ptr<cuda::Device> device_;
  const bool times_kernels_;
  MemoryPool memory_;
  Background background_{"craton-gpu"};
  std::atomic<bool> closed_ = false;
  std::atomic<bool> warned_of_failure_ = false;
  std::atomic<bool> warned_of_loss_ = false;

  std::mutex mutex_;
  std::condition_variable visit_ended_;
  int visits_ = 0;
  std::vector<Lane> idle_lanes_;
};

}  // namespace craton::offload
