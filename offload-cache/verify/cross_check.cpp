#include "offload-cache/verify/cross_check.hpp"

#include <fmt/core.h>

#include "support/log.hpp"
#include "vm/lifecycle/threads.hpp"

namespace craton::offload {
namespace {

constexpr Logger kLog("gpu.verify");

std::string describe(const Difference& difference) {
  return fmt::format("{} at {}: {}{} is {} on {}, but {} in place", difference.method, difference.where,
                     difference.name, difference.index ? fmt::format("[{}]", *difference.index) : "",
                     difference.kernel_value, difference.on_device ? "the GPU" : "CPU cores", difference.cpu_value);
}

}  // namespace

CrossCheck::CrossCheck() { raise_log_level(kLog, LogLevel::Info); }

void CrossCheck::note_program_start() {
  size_t unknown = 0;
  if (threads_at_start_ == unknown) threads_at_start_.compare_exchange_strong(unknown, vm::thread_counts().started);
}

bool CrossCheck::is_single_threaded() const { return vm::thread_counts().started == threads_at_start_; }

void CrossCheck::record(MethodRecord& method, std::optional<Difference> difference) {
  const std::scoped_lock lock(mutex_);
  ++score_.compared;
  method.count({.verified = 1, .differences = difference.has_value()});
  if (!difference) return;
  ++score_.differences;
  difference->method = method.title();
  if (method.decision()->counters.differences == 1) kLog.log(LogLevel::Warn, "difference in {}", describe(*difference));
  if (!score_.first_difference) score_.first_difference = std::move(difference);
}

Verification CrossCheck::score() const {
  const std::scoped_lock lock(mutex_);
  return score_;
}

void CrossCheck::log_summary() const {
  const auto [compared, differences, first] = score();
  if (first) {
    kLog.log(LogLevel::Warn, "{} of {} kernel runs differed from the CPU; the first was in {}", differences, compared,
             describe(*first));
  } else if (compared == 0) {
    kLog.log(LogLevel::Info, "nothing was offloaded, so nothing was compared; try a lower --gpu-min-work");
  } else {
    kLog.log(LogLevel::Info, "all {} kernel runs agreed with the CPU", compared);
  }
}

}  // namespace craton::offload
