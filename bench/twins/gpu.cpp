#include "bench/twins/gpu.hpp"

namespace craton::twins {

Gpu::Gpu(const std::string& ptx)
    : device_(must(cuda::Device::open(must(cuda::Driver::load()), 0))),
      module_(must(cuda::Module::compile(*device_, ptx))),
      stream_(must(cuda::Stream::create(*device_))),
      start_(must(cuda::Event::create(*device_))),
      end_(must(cuda::Event::create(*device_))) {}

void Gpu::finish(cuda::Result<void> enqueued) {
  must(std::move(enqueued));
  must(stream_.synchronize());
}

// Each launch has its own pair of events and is waited for, which is how the VM times its kernels too.
void Gpu::timed_launch(const cuda::Function& kernel, const cuda::LaunchShape& shape,
                       const std::vector<cuda::Argument>& arguments) {
  must(stream_.record(start_));
  must(stream_.launch(kernel, shape, arguments));
  finish(stream_.record(end_));
  kernel_ms_ += must(end_.milliseconds_since(start_));
}

}  // namespace craton::twins
