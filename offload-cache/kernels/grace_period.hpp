#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace craton::offload {

// Tells when all the work that was under way at some moment has ended. Safe from any thread.
class GracePeriods {
 public:
  using Hold = std::shared_ptr<const void>;
  using Period = std::weak_ptr<const void>;

  // For work that begins now.
  Hold hold() {
    const std::scoped_lock lock(mutex_);
    return current_;
  }

  // It expires with the last hold so far. The one before must have expired. Throws std::bad_alloc.
  Period begin() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(current_, std::make_shared<char>());
  }

 private:
  std::mutex mutex_;
  Hold current_ = std::make_shared<char>();
};

// What may point to a site after its class has died: the jobs of any Background, and the launches in any LaunchLog.
inline GracePeriods& background_jobs = *new GracePeriods;
inline GracePeriods& logged_launches = *new GracePeriods;

}  // namespace craton::offload
