#include "offload-cache/replay.hpp"

#include "vm/threads/thread.hpp"

namespace craton::offload {
namespace {

thread_local std::unique_ptr<Replay> current;

}  // namespace

void Replay::begin(std::unique_ptr<Replay> replay, const vm::Thread& thread, Outcome then) {
  replay->activation_ = thread.frame;
  replay->then_ = then;
  current = std::move(replay);
}

std::optional<Replay::Outcome> Replay::intercept(const NestRunner* runner, const vm::Thread& thread,
                                                 const analyzer::Frame& frame, bool resumed) {
  if (current == nullptr) return std::nullopt;
  const bool is_own = runner == current->subject_.runner;
  if (is_own && resumed) {
    if (++current->trips_made_ < current->trips_) return Outcome::Interrupted;
    const std::unique_ptr<Replay> done = std::move(current);
    done->record(done->rehearsal_->compare(frame, done->subject_.cross_check.is_single_threaded()));
    return done->then_;
  }
  if (!is_own && !resumed && thread.frame <= current->activation_) return Outcome::Declined;

  // The CPU has left the loop where the kernel went on; or, if it never came back, the loop gets no call-backs.
  const std::unique_ptr<Replay> lost = std::move(current);
  if (lost->trips_made_ > 0) {
    lost->record(Difference{.name = "the number of iterations",
                            .kernel_value = std::to_string(lost->trips_),
                            .cpu_value = std::to_string(lost->trips_made_)});
  }
  return std::nullopt;
}

void Replay::record(std::optional<Difference> difference) const {
  if (difference) {
    difference->where = subject_.where;
    difference->on_device = subject_.on_device;
  }
  subject_.cross_check.record(subject_.method, std::move(difference));
}

}  // namespace craton::offload
