#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "offload-cache/sites/method_sites.hpp"
#include "vm/runtime/frames.hpp"

namespace craton::offload {

// For --gpu-stats: samples the stacks of running threads, to find the loops that spend time in place. Compiled code is
// the same as without it. It must never be destroyed once it has started.
class HotLoops {
 public:
  // Null for a method that has no verdict.
  using FindJudged = std::function<const JudgedMethod*(const vm::Method&)>;

  // Only the first call does anything. The VM must have booted.
  void start();
  // The hottest first, each with why it stayed in place; empty if there is none.
  std::string ranking(bool has_targets, const FindJudged& find_judged) const;

 private:
  struct MethodLoops {
    struct Loop {
      uint32_t header_bci;
      std::string where;
      ir::LoopId parent;
      int64_t nanos = 0;  // Outside the loops within it, as far as polls tell them apart.
    };

    explicit MethodLoops(const vm::Method& method);

    std::vector<Loop> loops;
    std::map<uint32_t, ir::LoopId> loop_from = {{0, ir::kNoLoop}};  // By the first bci of each block.
  };

  void serve();
  void sample(vm::Thread& thread, int64_t nanos);
  // To the innermost frame that is in a loop.
  void charge(const std::vector<vm::StackEntry>& stack, int64_t nanos);

  std::once_flag started_;
  mutable std::mutex mutex_;
  std::map<const vm::Method*, MethodLoops> methods_;
};

}  // namespace craton::offload
