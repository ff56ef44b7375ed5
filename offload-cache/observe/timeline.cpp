#include "offload-cache/observe/timeline.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <system_error>
#include <utility>

#include "offload-cache/observe/clock.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/nvtx.hpp"
#include "offload-cache/observe/report.hpp"

namespace craton::offload::timeline {
namespace {

constexpr pid_t kDeviceTrack = INT32_MAX;  // No thread has that id.

// Chrome's trace format, as an array: a reader accepts one that lacks its end, so a killed run leaves a usable file.
struct Trace {
  void write(std::string_view event) {
    std::fputs(std::exchange(separator, ",\n"), file);
    std::fwrite(event.data(), 1, event.size(), file);
  }

  void name_track(pid_t track, std::string_view name) {
    write(fmt::format(R"({{"ph": "M", "name": "thread_name", "pid": {}, "tid": {}, "args": {{"name": {}}}}})", getpid(),
                      track, to_json_text(name)));
  }

  void add(pid_t track, std::string_view activity, std::string_view subject, int64_t start, int64_t end,
           int64_t bytes) {
    write(fmt::format(R"({{"ph": "X", "cat": "{}", "name": {}, "pid": {}, "tid": {}, "ts": {:.3f}, "dur": {:.3f}{}}})",
                      activity, to_json_text(label(activity, subject)), getpid(), track,
                      static_cast<double>(start - origin) / 1000, static_cast<double>(end - start) / 1000,
                      bytes != 0 ? fmt::format(R"(, "args": {{"bytes": {}}})", bytes) : ""));
  }

  static std::string label(std::string_view activity, std::string_view subject) {
    return fmt::format("{}{}{}", activity, subject.empty() ? "" : " ", subject);
  }

  std::mutex mutex;
  std::atomic<std::FILE*> file = nullptr;
  std::string path;
  const char* separator = "";
  int64_t origin = 0;
  int64_t device_is_free_at = 0;
};

Trace& trace = *new Trace;
std::atomic<bool> has_profiler = false;

bool has_file() { return trace.file.load(std::memory_order_relaxed) != nullptr; }

Error failure_to_write(const std::string& path) {
  return {fmt::format("cannot write the GPU trace to {}: {}", path, std::generic_category().message(errno))};
}

}  // namespace

Result<void> open(const std::string& path) {
  has_profiler = nvtx::attach();
  close();
  if (path.empty()) return {};
  const std::scoped_lock lock(trace.mutex);
  trace.file = std::fopen(path.c_str(), "we");
  if (!has_file()) return failure_to_write(path);
  trace.path = path;
  trace.separator = "[\n";
  trace.origin = now_nanos();
  trace.name_track(kDeviceTrack, "GPU");
  return {};
}

void close() {
  const std::scoped_lock lock(trace.mutex);
  std::FILE* const file = trace.file.exchange(nullptr);
  if (file == nullptr) return;
  const bool has_failed = std::fputs("\n]\n", file) < 0 || std::ferror(file) != 0;
  if (std::fclose(file) != 0 || has_failed) {
    kDecisions.log(LogLevel::Warn, "gpu offload: {}", failure_to_write(trace.path).message);
  }
}

Span::Span(const char* activity, std::string_view subject) : activity_(activity), subject_(subject) {
  if (has_profiler) nvtx::push_range(Trace::label(activity, subject).c_str());
  if (has_file()) start_ = now_nanos();
}

Span::~Span() {
  if (has_profiler) nvtx::pop_range();
  if (start_ == 0) return;
  const int64_t end = now_nanos();
  const std::scoped_lock lock(trace.mutex);
  if (!has_file()) return;
  try {
    if (thread_local bool is_named = false; !std::exchange(is_named, true)) {
      std::array<char, 16> name{};
      pthread_getname_np(pthread_self(), name.data(), name.size());
      trace.name_track(gettid(), name.data());
    }
    trace.add(gettid(), activity_, subject_, start_, end, bytes_);
  } catch (const std::bad_alloc&) {
    return;  // The trace goes without this span.
  }
}

void add_kernel(std::string_view subject, int64_t queued_at, int64_t nanos) {
  if (!has_file()) return;
  const std::scoped_lock lock(trace.mutex);
  const int64_t start = std::max(queued_at, trace.device_is_free_at);
  trace.device_is_free_at = start + nanos;
  if (has_file()) trace.add(kDeviceTrack, "kernel", subject, start, start + nanos, 0);
}

}  // namespace craton::offload::timeline
