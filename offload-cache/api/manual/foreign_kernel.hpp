#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "cuda-bridge/stream.hpp"
#include "offload-cache/observe/statistics.hpp"

namespace craton::offload {

class Gpu;

// One call of a hand-written kernel.
struct ForeignCall {
  cuda::LaunchShape shape;
  int cache_preference = 0;
  std::vector<uint64_t> words;  // The arguments, laid out as the kernel has them.
  size_t bytes = 0;             // Of those words.
  // The plain Java arrays among them. All of each is read, and all or none of it written.
  analyzer::Binding arrays = {};
  std::vector<std::pair<size_t, size_t>> addresses = {};  // A word, and the buffer whose address it is to hold.
};

// A kernel that somebody else wrote. Nothing is known of what it touches, and the CPU cannot repeat it.
class ForeignKernel {
 public:
  ForeignKernel(Gpu& gpu, cuda::Function function, NestStats& stats) : gpu_(gpu), function_(function), stats_(stats) {}

  Gpu& gpu() const { return gpu_; }
  const cuda::Function& function() const { return function_; }

  // Launches and waits, during a Gpu::Scope. After an error the Java arrays are as they were before the call.
  cuda::Result<void> run(ForeignCall& call);

 private:
  cuda::Result<void> configure(const ForeignCall& call);

  Gpu& gpu_;
  const cuda::Function function_;
  NestStats& stats_;

  // The driver keeps these for each function, and several proxies may share one.
  std::mutex mutex_;
  unsigned allowed_shared_bytes_ = 0;
  int cache_preference_ = 0;
};

}  // namespace craton::offload
