#include "offload-cache/policy/throttle.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "offload-cache/observe/clock.hpp"
#include "support/service_thread.hpp"

namespace craton::offload {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

constexpr std::chrono::milliseconds kSleep(20);
constexpr int32_t kRefusalsPerCount = 32;
// A refusal takes up to 100 ns, which matters if they come closer than this.
constexpr int64_t kNanosBetweenRefusals = 4000;
constexpr int64_t kOffloadedNanosPerRefusal = 200;
constexpr int64_t kMostPaidRefusals = 1 << 20;

class Alarm {
 public:
  // If the system has no thread or no memory to give, the site stays open.
  void close_for_a_while(vm::LoopSite& site, uint64_t least_magnitude) try {
    const std::scoped_lock lock(mutex_);
    if (!has_thread_) start_service_thread("craton-sites", [this] { serve(); });
    has_thread_ = true;
    if (!site.is_closed()) closed_.push_back(&site);
    if (least_magnitude > site.least_magnitude) site.least_magnitude = least_magnitude;
    has_sites_.notify_one();
  } catch (const std::exception&) {
    return;
  }

 private:
  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);; closed_.clear()) {
      has_sites_.wait(lock, [&] { return !closed_.empty(); });
      lock.unlock();
      std::this_thread::sleep_for(kSleep);
      lock.lock();
      for (vm::LoopSite* site : closed_) site->least_magnitude = site->has_given_up ? UINT64_MAX : 0;
    }
  }

  std::mutex mutex_;
  std::condition_variable has_sites_;
  std::vector<vm::LoopSite*> closed_;
  bool has_thread_ = false;
};

}  // namespace

void Dormancy::note_refusal(vm::LoopSite& site, uint32_t magnitude) {
  if (magnitude < site.least_magnitude.load(kRelaxed)) return;
  magnitudes_.store(magnitudes_.load(kRelaxed) | magnitude, kRelaxed);
  const int32_t refusals = refusals_.load(kRelaxed) + 1;
  refusals_.store(refusals < kRefusalsPerCount ? refusals : 0, kRelaxed);
  if (refusals < kRefusalsPerCount) return;
  const uint64_t largest = magnitudes_.exchange(0, kRelaxed);
  const int64_t now = now_nanos();
  if (now - counted_since_.exchange(now, kRelaxed) >= kRefusalsPerCount * kNanosBetweenRefusals) return;
  static Alarm& alarm = *new Alarm;
  alarm.close_for_a_while(site, 2 * largest + 1);
}

void Dormancy::note_offload(int64_t nanos) {
  const int64_t paid = nanos / kOffloadedNanosPerRefusal - std::min(refusals_.load(kRelaxed), 0);
  refusals_.store(static_cast<int32_t>(-std::min(paid, kMostPaidRefusals)), kRelaxed);
}

}  // namespace craton::offload
