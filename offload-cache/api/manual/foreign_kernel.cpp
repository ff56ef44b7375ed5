#include "offload-cache/api/manual/foreign_kernel.hpp"

#include "offload-cache/gpu/launch.hpp"

namespace craton::offload {

cuda::Result<void> ForeignKernel::configure(const ForeignCall& call) {
  const std::scoped_lock lock(mutex_);
  if (call.shape.dynamic_shared_bytes > allowed_shared_bytes_) {
    CRATON_TRY(function_.allow_dynamic_shared(static_cast<int>(call.shape.dynamic_shared_bytes)));
    allowed_shared_bytes_ = call.shape.dynamic_shared_bytes;
  }
  if (call.cache_preference != cache_preference_) {
    CRATON_TRY(function_.prefer_cache(call.cache_preference));
    cache_preference_ = call.cache_preference;
  }
  return {};
}

cuda::Result<void> ForeignKernel::run(ForeignCall& call) {
  CRATON_TRY(configure(call));
  std::vector<vm::PagedArray*> residents;
  residents.reserve(call.arrays.buffers.size());
  for (const analyzer::Buffer& buffer : call.arrays.buffers) residents.push_back(gpu_.residency().candidate(buffer));
  const auto enqueue = [&](cuda::Stream& stream, const Launch& launch) -> cuda::Result<void> {
    for (const auto& [word, buffer] : call.addresses) call.words[word] = launch.elements(buffer);
    CRATON_TRY(stream.launch_packed(function_, call.shape, std::as_bytes(std::span(call.words)).first(call.bytes)));
    ++stats_.on_gpu.calls;
    return {};
  };
  const cuda::Result<LaunchOutcome> outcome = Launch::run(gpu_, {call.arrays, stats_, enqueue, residents});
  return outcome ? cuda::Result<void>() : outcome.error();
}

}  // namespace craton::offload
