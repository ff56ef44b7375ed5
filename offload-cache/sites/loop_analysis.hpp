#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <optional>

#include "analyzer/flatten/flatten.hpp"
#include "vm/runtime/class.hpp"

namespace craton::offload {

struct MethodLoop {
  const vm::Method& method;
  std::shared_ptr<const ir::Body> body;
  ir::LoopId id;
  analyzer::Hints hints;
  const vm::Class& owner = *method.holder;  // The site dies with it.
};

// Flattens a loop on the thread that runs it, which alone can see its objects, and plans it in the background. Safe
// from any thread.
class LoopAnalysis {
 public:
  // Begins an analysis for this frame, unless one is under way. It waits up to `patience` nanoseconds for a job that it
  // has itself begun; with no such limit, it does the whole analysis here. It may run Java code, and throw.
  std::optional<analyzer::FlatNest> advance(vm::Thread& thread, const MethodLoop& loop, const vm::Slot* slots,
                                            std::optional<double> patience);

  // Later analyses leave all rows as they lie.
  void forbid_transposing() { may_transpose_ = false; }

  bool is_under_way() const { return is_under_way_; }
  // What analyses have taken, on any thread, since this was last asked.
  double take_nanos() { return static_cast<double>(nanos_->exchange(0)); }

 private:
  analyzer::FlatDraft draft(vm::Thread& thread, const MethodLoop& loop, const vm::Slot* slots,
                            const std::vector<std::string>& transposed_rows);
  void begin(analyzer::FlatDraft draft, const MethodLoop& loop);

  std::atomic<bool> may_transpose_ = true;
  std::atomic<bool> is_under_way_ = false;
  std::atomic<bool> is_in_use_ = false;  // A lock on `job_` that is never waited for, since Java code runs under it.
  std::future<analyzer::FlatNest> job_;
  const std::shared_ptr<std::atomic<int64_t>> nanos_ = std::make_shared<std::atomic<int64_t>>(0);
};

}  // namespace craton::offload
