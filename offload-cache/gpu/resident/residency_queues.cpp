// Ordering the queues by the arrays that they share, and waiting for them.

#include <algorithm>

#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/gpu/resident/residency.hpp"

namespace craton::offload {

bool Residency::is_in_use(const ResidentArray& resident) const {
  return !std::ranges::equal(resident.used_at, queues_, std::less_equal(), {}, &LaunchQueue::waited_for);
}

cuda::Result<void> Residency::follow(size_t follower, size_t leader, uint64_t serial) {
  uint64_t& followed = queues_[follower].followed[leader];
  if (follower == leader || serial <= std::max(followed, queues_[leader].waited_for)) return {};
  CRATON_TRY(queues_[follower].bus->follow(*queues_[leader].bus));
  followed = last_queued();
  return {};
}

// For the current transaction. Whatever changes the memory follows all that use it, and all else follows the latest
// change.
cuda::Result<void> Residency::order_use(ResidentArray& resident, size_t queue, bool changes) {
  CRATON_TRY(follow(queue, resident.changed_in, resident.changed_at));
  for (size_t other = 0; changes && other < kLaunchQueues; ++other) {
    if (resident.used_at[other] != 0) CRATON_TRY(follow(queue, other, resident.used_at[other]));
  }
  resident.is_busy = is_in_use(resident);
  resident.used_at[queue] = serial_;
  if (changes) {
    resident.changed_at = serial_;
    resident.changed_in = queue;
  }
  return {};
}

cuda::Result<void> Residency::wait(LaunchQueue& queue) {
  return queue.bus ? queue.note_reached(gpu_, last_queued(), queue.bus->stream().synchronize()) : cuda::Result<void>();
}

// The caller holds the mutex once, and is in no transaction.
cuda::Result<void> Residency::wait_unlocked(LaunchQueue& queue) {
  const uint64_t serial = serial_;
  cuda::Result<void> waited;
  mutex_.unlock();
  retry_on_bad_alloc([&] { waited = queue.bus->stream().synchronize(); });
  mutex_.lock();
  return queue.note_reached(gpu_, serial, std::move(waited));
}

void Residency::drain(LaunchQueue& queue, bool unlocks) {
  if (!queue.is_busy()) return;
  const DeviceContext::Scope scope(gpu_);
  if (!scope) return;
  retry_on_bad_alloc([&] {
    const cuda::Result<void> waited = unlocks ? wait_unlocked(queue) : wait(queue);
    if (!waited) gpu_.note_failure(kSubject, waited.error().message);
  });
}

void Residency::drain() {
  const std::scoped_lock lock(mutex_);
  for (LaunchQueue& queue : queues_) drain(queue);
}

void Residency::choose_queue(size_t queue) { own_queue_ = queue; }

void Residency::drain_own_queue() {
  const std::scoped_lock lock(mutex_);
  drain(queues_[own_queue_], true);
}

void Residency::conclude(Transaction& paused, const cuda::Result<void>& waited) {
  std::erase(paused_, &paused);
  (*std::exchange(paused.conclusion_, nullptr))(waited);
  if (std::exchange(paused.is_writing_, false)) recover();
}

// Waits for the paused transactions that use the array. Until they conclude, their writes may yet be undone, and
// neither the chunks nor the log know of them.
void Residency::conclude_users_of(const ResidentArray& resident, bool readers_too) {
  const auto is_user = [&](const Transaction* transaction) {
    return std::ranges::any_of(transaction->uses_, [&](Transaction::Use use) {
      return use.resident == &resident && (use.writes || readers_too);
    });
  };
  for (auto user = paused_.end(); (user = std::ranges::find_if(paused_, is_user)) != paused_.end();) {
    conclude(**user, (*user)->wait());
  }
}

void Residency::abandon_launches() {
  const DeviceContext::Scope scope(gpu_);
  if (scope && uploads_) (void)uploads_->stream().synchronize();
  if (scope && downloads_) (void)downloads_->stream().synchronize();
  for (LaunchQueue& queue : queues_) {
    if (scope) (void)wait(queue);
  }
  const cuda::Result<void> refusal = cuda::DriverError{Transaction::kRefused, "another launch has failed"};
  for (Transaction* const paused : std::exchange(paused_, {})) {
    paused->is_writing_ = false;
    (*std::exchange(paused->conclusion_, nullptr))(refusal);
  }
}

}  // namespace craton::offload
