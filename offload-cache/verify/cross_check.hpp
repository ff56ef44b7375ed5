#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "offload-cache/observe/method_record.hpp"

namespace craton::offload {

// Keeps the score of --gpu-verify. Safe from any thread.
class CrossCheck {
 public:
  CrossCheck();

  // Call it before the program's own code first runs; later calls do nothing.
  void note_program_start();
  // Whether the program has started no thread yet.
  bool is_single_threaded() const;

  // One launch has been compared with the CPU. The first difference in each method is logged.
  void record(MethodRecord& method, std::optional<Difference> difference);

  Verification score() const;
  void log_summary() const;

 private:
  std::atomic<size_t> threads_at_start_ = 0;
  mutable std::mutex mutex_;
  Verification score_;
};

}  // namespace craton::offload
