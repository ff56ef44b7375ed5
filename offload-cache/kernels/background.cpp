#include "offload-cache/kernels/background.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>

#include "offload-cache/kernels/grace_period.hpp"
#include "support/service_thread.hpp"

namespace craton::offload {

struct Background::Queue {
  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex);; lock.lock()) {
      has_job.wait(lock, [&] { return !jobs.empty(); });
      const std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      try {
        job();
      } catch (const std::bad_alloc&) {
        continue;
      }
    }
  }

  std::mutex mutex;
  std::condition_variable has_job;
  std::deque<std::function<void()>> jobs;
  bool has_thread = false;
};

Background::Background(const char* thread_name) : thread_name_(thread_name), queue_(std::make_shared<Queue>()) {}

bool Background::try_post(const std::function<void()>& job) try {
  const std::scoped_lock lock(queue_->mutex);
  if (!queue_->has_thread) start_service_thread(thread_name_, [queue = queue_] { queue->serve(); });
  queue_->has_thread = true;
  queue_->jobs.emplace_back([hold = background_jobs.hold(), job] { job(); });
  queue_->has_job.notify_one();
  return true;
} catch (const std::system_error&) {
  return false;
}

}  // namespace craton::offload
