#include "offload-cache/verify/reference_run.hpp"

#include "support/assert.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::offload {
namespace {

// An owning pointer. A unique_ptr would destroy its GC roots after the thread has detached from the VM.
thread_local ReferenceRun* current = nullptr;

}  // namespace

void ReferenceRun::begin(std::unique_ptr<ReferenceRun> reference_run, const vm::Thread& thread, Outcome then) {
  CRATON_ASSERT(current == nullptr, "a thread offloads nothing during a reference run");
  reference_run->activation_ = thread.frame;
  reference_run->then_ = then;
  current = reference_run.release();
}

void ReferenceRun::adopt(const void* site, std::shared_ptr<Columns> columns) {
  if (current == nullptr) return;
  current->site_ = site;
  current->columns_ = std::move(columns);
}

std::optional<Outcome> ReferenceRun::intercept(const void* site, const vm::Thread& thread, const vm::Slot* slots,
                                               bool resumed) {
  if (current == nullptr) return std::nullopt;
  const bool is_own = site == current->site_;
  if (is_own && resumed && ++current->trips_made_ < current->trips_) return Outcome::Interrupted;
  if (!is_own && !resumed && thread.frame <= current->activation_) return Outcome::Declined;

  const std::unique_ptr<ReferenceRun> ended(std::exchange(current, nullptr));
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

std::optional<Difference> ReferenceRun::compare(const vm::Slot* slots) const {
  const bool alone = subject_.cross_check.is_single_threaded();
  if (columns_ == nullptr) return dry_run_->compare(&slots->bits, alone);
  if (!columns_->pin_again()) return std::nullopt;
  const auto copy_back = [&](uint64_t reference) { dry_run_->copy_back(reference); };
  const auto observed = columns_->observe(slots, dry_run_->real_binding(), dry_run_->frame().slots, copy_back);
  return dry_run_->compare(observed.data(), alone);
}

void ReferenceRun::record(std::optional<Difference> difference) const {
  if (difference) {
    difference->where = subject_.where;
    difference->on_device = subject_.on_device;
  }
  subject_.cross_check.record(subject_.method, std::move(difference));
}

}  // namespace craton::offload
