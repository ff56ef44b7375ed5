#pragma once

#include <memory>

#include "offload-cache/kernels/progress.hpp"
#include "offload-cache/objects/columns.hpp"
#include "offload-cache/verify/cross_check.hpp"
#include "offload-cache/verify/dry_run.hpp"
#include "vm/runtime/frames.hpp"

namespace craton::offload {

// Under --gpu-verify: the iterations of a dry run, which this thread is now making in place, one for each call of the
// loop's site. Meanwhile the thread offloads nothing else. The static functions are for Java code.
class ReferenceRun {
 public:
  struct Subject {
    CrossCheck& cross_check;
    MethodRecord& method;
    const std::string& where;
    bool on_device;
  };

  ReferenceRun(const Subject& subject, std::unique_ptr<DryRun> dry_run, int64_t trips)
      : subject_(subject), dry_run_(std::move(dry_run)), trips_(trips) {}

  // Makes it the thread's. `then` is what the runner would have answered, had the launch been real.
  static void begin(std::unique_ptr<ReferenceRun> reference_run, const vm::Thread& thread, Outcome then);

  // A site calls this after its runner, which may have begun one. `columns` are what it gave the runner.
  static void adopt(const void* site, std::shared_ptr<Columns> columns);

  // A site calls this first. If the thread is in a reference run, the result is what the site must answer.
  static std::optional<Outcome> intercept(const void* site, const vm::Thread& thread, const vm::Slot* slots,
                                          bool resumed);

 private:
  std::optional<Difference> compare(const vm::Slot* slots) const;
  void record(std::optional<Difference> difference) const;

  const Subject subject_;
  const std::unique_ptr<DryRun> dry_run_;
  const int64_t trips_;
  int64_t trips_made_ = 0;
  const vm::Frame* activation_ = nullptr;  // The loop's own frame is this one, or deeper.
  Outcome then_ = Outcome::Finished;
  const void* site_ = nullptr;
  std::shared_ptr<Columns> columns_;
};

}  // namespace craton::offload
