#include "offload-cache/verify/reference_run.hpp"

#include "vm/threads/thread.hpp"

namespace craton::offload {
namespace {

// It is owned, but a thread that has detached can no longer destroy one.
thread_local Replay* current = nullptr;

}  // namespace

void Replay::begin(std::unique_ptr<Replay> replay, const vm::Thread& thread, Outcome then) {
  replay->activation_ = thread.frame;
  replay->then_ = then;
  current = replay.release();
}

void Replay::adopt(const void* site, std::shared_ptr<Staging> staging) {
  if (current == nullptr) return;
  current->site_ = site;
  current->staging_ = std::move(staging);
}

std::optional<Replay::Outcome> Replay::intercept(const void* site, const vm::Thread& thread, const vm::Slot* slots,
                                                 bool resumed) {
  if (current == nullptr) return std::nullopt;
  const bool is_own = site == current->site_;
  if (is_own && resumed && ++current->trips_made_ < current->trips_) return Outcome::Interrupted;
  if (!is_own && !resumed && thread.frame <= current->activation_) return Outcome::Declined;

  const std::unique_ptr<Replay> ended(std::exchange(current, nullptr));
  if (is_own && resumed) {
    ended->record(ended->compare(slots));
    return ended->then_;
  }
  // The CPU has left the loop where the kernel went on; or, if it never came back, the loop gets no call-backs.
  if (ended->trips_made_ > 0) {
    ended->record(Difference{.name = "the number of iterations",
                             .kernel_value = std::to_string(ended->trips_),
                             .cpu_value = std::to_string(ended->trips_made_)});
  }
  return std::nullopt;
}

std::optional<Difference> Replay::compare(const vm::Slot* slots) const {
  const bool alone = subject_.cross_check.is_single_threaded();
  if (staging_ == nullptr) return rehearsal_->compare(&slots->bits, alone);
  return rehearsal_->compare(staging_->observe(slots, *rehearsal_).data(), alone);
}

void Replay::record(std::optional<Difference> difference) const {
  if (difference) {
    difference->where = subject_.where;
    difference->on_device = subject_.on_device;
  }
  subject_.cross_check.record(subject_.method, std::move(difference));
}

}  // namespace craton::offload
