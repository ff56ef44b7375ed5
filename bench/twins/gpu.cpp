#include "bench/twins/gpu.hpp"

namespace craton::twins {

Gpu::Gpu(const std::string& ptx)
    : device_(must(cuda::Device::open(must(cuda::Driver::load()), 0))),
      module_(must(cuda::Module::compile(*device_, ptx))),
      stream_(must(cuda::Stream::create(*device_))) {}

const cuda::Function& Gpu::function(const std::string& name) {
  if (!functions_.contains(name)) functions_.emplace(name, must(module_.function(name)));
  return functions_.at(name);
}

void Gpu::finish(cuda::Result<void> enqueued) {
  must(std::move(enqueued));
  must(stream_.synchronize());
}

// Each launch is queued between its own pair of events, as the VM's are. To wait for each would add the time that an
// idle device takes to receive a kernel.
void Gpu::timed_launch(const cuda::Function& kernel, const cuda::LaunchShape& shape,
                       const std::vector<cuda::Argument>& arguments) {
  if (stopwatches_in_use_ == stopwatches_.size()) {
    stopwatches_.push_back({must(cuda::Event::create(*device_)), must(cuda::Event::create(*device_))});
  }
  auto& [start, end] = stopwatches_[stopwatches_in_use_++];
  must(stream_.record(start));
  must(stream_.launch(kernel, shape, arguments));
  must(stream_.record(end));
}

double Gpu::take_kernel_ms() {
  must(stream_.synchronize());
  double total = 0;
  for (; stopwatches_in_use_ > 0; --stopwatches_in_use_) {
    const auto& [start, end] = stopwatches_[stopwatches_in_use_ - 1];
    total += must(end.milliseconds_since(start));
  }
  return total;
}

}  // namespace craton::twins
