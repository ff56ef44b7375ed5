#pragma once

#include <memory>

#include "offload-cache/dispatch/nest_runner.hpp"
#include "offload-cache/verify/cross_check.hpp"
#include "offload-cache/verify/dry_run.hpp"
#include "vm/runtime/frames.hpp"

namespace craton::offload {

// Under --gpu-verify: the iterations that a target has rehearsed, and that this thread is now making in place, one for
// each call of the loop's site. Meanwhile the thread offloads nothing else. The static functions are for Java code.
class Replay {
 public:
  using Outcome = NestRunner::Outcome;

  struct Subject {
    CrossCheck& cross_check;
    MethodRecord& method;
    const std::string& where;
    bool on_device;
  };

  Replay(const Subject& subject, std::unique_ptr<Rehearsal> rehearsal, int64_t trips)
      : subject_(subject), rehearsal_(std::move(rehearsal)), trips_(trips) {}

  // Makes it the thread's. `then` is what the runner would have answered, had the launch been real.
  static void begin(std::unique_ptr<Replay> replay, const vm::Thread& thread, Outcome then);

  // A site calls this after its runner, which may have begun one. `staging` is what it gave the runner.
  static void adopt(const void* site, std::shared_ptr<Staging> staging);

  // And this before anything else. It is what the site must answer, unless the thread is replaying nothing.
  static std::optional<Outcome> intercept(const void* site, const vm::Thread& thread, const vm::Slot* slots,
                                          bool resumed);

 private:
  std::optional<Difference> compare(const vm::Slot* slots) const;
  void record(std::optional<Difference> difference) const;

  const Subject subject_;
  const std::unique_ptr<Rehearsal> rehearsal_;
  const int64_t trips_;
  int64_t trips_made_ = 0;
  const vm::Frame* activation_ = nullptr;  // The loop's own frame is this one, or deeper.
  Outcome then_ = Outcome::Finished;
  const void* site_ = nullptr;
  std::shared_ptr<Staging> staging_;
};

}  // namespace craton::offload
