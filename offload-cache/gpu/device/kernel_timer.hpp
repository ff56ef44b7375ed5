#pragma once

#include <functional>
#include <optional>

#include "cuda-bridge/stream.hpp"

namespace craton::offload {

class Gpu;

struct Stopwatch {
  cuda::Event start;
  cuda::Event stop;
};

// Times one kernel by the device's own clock.
class KernelTimer {
 public:
  using Listener = std::function<void(double nanos)>;

  static cuda::Result<KernelTimer> start(Gpu& gpu, cuda::Stream& stream, Listener listener);
  cuda::Result<void> stop(cuda::Stream& stream) { return stream.record(stopwatch_.stop); }
  // Once, after the stream has been waited for.
  cuda::Result<void> report();

 private:
  KernelTimer(Gpu& gpu, Stopwatch stopwatch, Listener listener)
      : gpu_(&gpu), stopwatch_(std::move(stopwatch)), listener_(std::move(listener)) {}

  Gpu* gpu_;
  Stopwatch stopwatch_;
  Listener listener_;
};

}  // namespace craton::offload
