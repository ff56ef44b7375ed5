#include "vm/gc/shared_tasks.hpp"

#include <algorithm>
#include <utility>

#include "vm/heap/pages.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm {

SharedTasks::SharedTasks(size_t capacity, size_t most_helpers, std::function<void(size_t)> start_helper)
    : stack_(reserve_table<Task>(capacity), capacity),
      most_helpers_(most_helpers),
      start_helper_(std::move(start_helper)),
      is_wanted_(has_helpers()) {}

void SharedTasks::publish_want() {
  is_wanted_.store(size_ == 0 && (is_leader_waiting_ || busy_helpers_ < most_helpers_), std::memory_order_relaxed);
}

// If the system has no thread to give, the markers that there are do the work.
void SharedTasks::recruit() try {
  if (is_suspended_) return;
  if (is_leader_waiting_ || busy_helpers_ < helpers_) return changed_.notify_one();
  if (helpers_ == most_helpers_) return;
  start_helper_(helpers_);
  ++helpers_;
} catch (const std::exception&) {
  return;
}

void SharedTasks::give(std::span<const Task> tasks) {
  const std::scoped_lock lock(mutex_);
  if (tasks.size() > stack_.size() - size_) abort_vm("the collector's stack has overflowed");
  std::ranges::copy(tasks, stack_.data() + size_);
  size_ += tasks.size();
  highest_size_ = std::max(highest_size_, size_);
  publish_want();
  recruit();
}

size_t SharedTasks::take(std::span<Task> buffer) {
  const size_t count = std::min(buffer.size(), (size_ + 1) / 2);
  size_ -= count;
  std::ranges::copy(stack_.subspan(size_, count), buffer.begin());
  publish_want();
  if (size_ > 0) recruit();
  return count;
}

size_t SharedTasks::take_as_leader(std::span<Task> buffer) {
  constexpr size_t kKeptTasks = kHugePageSize / sizeof(Task);
  std::unique_lock lock(mutex_);
  is_leader_waiting_ = true;
  publish_want();
  changed_.wait(lock, [&] { return size_ > 0 || busy_helpers_ == 0; });
  is_leader_waiting_ = false;
  if (size_ == 0 && std::exchange(highest_size_, 0) > kKeptTasks) {
    discard_pages(std::as_writable_bytes(stack_.subspan(kKeptTasks)));
  }
  return take(buffer);
}

size_t SharedTasks::take_as_helper(std::span<Task> buffer) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return size_ > 0 && !is_suspended_; });
  ++busy_helpers_;
  return take(buffer);
}

void SharedTasks::report_done() {
  const std::scoped_lock lock(mutex_);
  --busy_helpers_;
  publish_want();
  if (busy_helpers_ == 0 && (is_suspended_ || (size_ == 0 && is_leader_waiting_))) changed_.notify_all();
}

void SharedTasks::suspend() {
  std::unique_lock lock(mutex_);
  is_suspended_ = true;
  changed_.wait(lock, [&] { return busy_helpers_ == 0; });
}

void SharedTasks::resume() {
  const std::scoped_lock lock(mutex_);
  is_suspended_ = false;
  if (size_ > 0) recruit();
}

}  // namespace craton::vm
