#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>

#include "vm/gc/task.hpp"

namespace craton::vm {

// The tasks that markers hand to each other, and the waiting for them. The collecting thread leads. Helpers are started
// as there is work for them and join in when they wake, so a small collection never waits for one.
class SharedTasks {
 public:
  // `start_helper` is given the helper's number, and may throw.
  SharedTasks(size_t capacity, size_t most_helpers, std::function<void(size_t)> start_helper);

  bool has_helpers() const { return most_helpers_ > 0; }
  // Whether a marker has nothing to do. It takes no lock.
  bool is_wanted() const { return is_wanted_.load(std::memory_order_relaxed); }

  void give(std::span<const Task> tasks);

  // These wait for tasks, and return how many they have put into the buffer. The leader gets none once all are done.
  size_t take_as_leader(std::span<Task> buffer);
  size_t take_as_helper(std::span<Task> buffer);
  // A helper has done what it took.
  void report_done();

  // For helpers that work while the leader is away. They give back their tasks when they see that they are suspended,
  // and `suspend` waits for that.
  void suspend();
  void resume();
  bool is_suspended() const { return is_suspended_.load(std::memory_order_relaxed); }
  // While they are.
  size_t size() const { return size_; }

 private:
  size_t take(std::span<Task> buffer);
  void recruit();
  void publish_want();

  const std::span<Task> stack_;
  const size_t most_helpers_;
  const std::function<void(size_t)> start_helper_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t size_ = 0;
  size_t highest_size_ = 0;
  size_t helpers_ = 0;
  size_t busy_helpers_ = 0;
  bool is_leader_waiting_ = false;
  alignas(64) std::atomic<bool> is_wanted_;
  std::atomic<bool> is_suspended_ = false;
};

}  // namespace craton::vm
