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
  // A plain Java array, however many arguments name it. All of it is read, and all or none of it written.
  struct Array {
    analyzer::Buffer buffer;
    std::vector<size_t> words = {};  // Those that are to hold its address.
  };

  cuda::LaunchShape shape;
  int cache_preference = 0;
  std::vector<uint64_t> words;  // The arguments, laid out as the kernel has them.
  size_t bytes = 0;             // Of those words.
  std::vector<Array> arrays = {};
};

// A kernel that somebody else wrote. Nothing is known of what it touches, and the CPU cannot repeat it.
class ForeignKernel {
 public:
  ForeignKernel(Gpu& gpu, cuda::Function function, Ledger& ledger) : gpu_(gpu), function_(function), ledger_(ledger) {}

  Gpu& gpu() const { return gpu_; }
  const cuda::Function& function() const { return function_; }

  // Launches and waits, during a Gpu::Visit. After an error the Java arrays are as they were before the call.
  cuda::Result<void> run(ForeignCall& call);

 private:
  class Launch;

  cuda::Result<void> configure(const ForeignCall& call);

  Gpu& gpu_;
  const cuda::Function function_;
  Ledger& ledger_;

  // The driver keeps these for each function, and several proxies may share one.
  std::mutex mutex_;
  unsigned allowed_shared_bytes_ = 0;
  int cache_preference_ = 0;
};

}  // namespace craton::offload
