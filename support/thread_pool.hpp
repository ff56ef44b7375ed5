#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace craton {

// Shares out numbered tasks among the caller and workers, which start at the first need. The process may exit while
// they work. They are no Java threads, and take no signals.
class ThreadPool {
 public:
  using Task = std::function<void(int64_t index)>;

  explicit ThreadPool(int threads);

  int threads() const { return threads_; }

  // Returns when every task has. The caller always takes the lowest task that is left, so a task that waits for a
  // lower one will see it run. Safe from any thread: while the workers are taken, a caller does its tasks alone.
  // With `backwards`, each thread keeps its usual share of the tasks, but takes them from the top down.
  // What a task throws, on any thread, is thrown from here.
  void run(int64_t tasks, const Task& task, bool backwards = false);

 private:
  struct Team;

  const int threads_;
  std::shared_ptr<Team> team_;  // The workers own it too.
};

}  // namespace craton
