#pragma once

#include <functional>
#include <memory>

namespace craton::offload {

// One thread, started at the first need, that does slow jobs in turn while Java goes on. It is no Java thread, and the
// process may exit while it works.
class Background {
 public:
  explicit Background(const char* thread_name);

  // If the system has no thread to give, the caller does the job. One that runs out of memory is dropped.
  void post(const std::function<void()>& job) {
    if (!try_post(job)) job();
  }
  bool try_post(const std::function<void()>& job);

 private:
  struct Queue;

  const char* const thread_name_;
  const std::shared_ptr<Queue> queue_;  // The thread owns it too.
};

}  // namespace craton::offload
