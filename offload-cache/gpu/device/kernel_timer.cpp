#include "offload-cache/gpu/device/kernel_timer.hpp"

#include "offload-cache/gpu/gpu.hpp"

namespace craton::offload {

cuda::Result<KernelTimer> KernelTimer::start(Gpu& gpu, cuda::Stream& stream, Listener listener) {
  cuda::Result<Stopwatch> stopwatch = gpu.take_stopwatch();
  if (!stopwatch) return stopwatch.error();
  CRATON_TRY(stream.record(stopwatch->start));
  return KernelTimer(gpu, *std::move(stopwatch), std::move(listener));
}

cuda::Result<void> KernelTimer::report() {
  const cuda::Result<float> milliseconds = stopwatch_.stop.milliseconds_since(stopwatch_.start);
  if (!milliseconds) return milliseconds.error();
  gpu_->give_back(std::move(stopwatch_));
  listener_(*milliseconds * 1e6);
  return {};
}

}  // namespace craton::offload
