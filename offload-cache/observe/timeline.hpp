#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/result.hpp"

// What offload does and when: for --gpu-trace, and as NVTX ranges if a profiler is there. There is one for the process,
// and it is safe from any thread. Names are standard UTF-8.
namespace craton::offload::timeline {

// An empty path is for no file.
Result<void> open(const std::string& path);
void close();

// A stretch of this thread's time. The texts must outlive it.
class Span {
 public:
  Span(const char* activity, std::string_view subject);
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span();

  void add_bytes(int64_t bytes) { bytes_ += bytes; }

 private:
  const char* const activity_;
  const std::string_view subject_;
  int64_t start_ = 0;  // 0 while nobody listens.
  int64_t bytes_ = 0;
};

// The device tells only how long a kernel took. It is drawn from when it was queued, or from the end of the last.
void add_kernel(std::string_view subject, int64_t queued_at, int64_t nanos);

}  // namespace craton::offload::timeline
