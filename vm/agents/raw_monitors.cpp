// The locks that agents use among themselves. Their callers are in native code, and need not be attached.
#include <condition_variable>
#include <list>
#include <thread>

#include "vm/agents/entry.hpp"
#include "vm/threads/suspension.hpp"

namespace craton::vm::agents {
namespace {

class RawMonitor {
 public:
  static RawMonitor& of(jrawMonitorID id) {
    require(id != nullptr, JVMTI_ERROR_INVALID_MONITOR);
    return *reinterpret_cast<RawMonitor*>(id);
  }

  void enter() {
    std::unique_lock lock(mutex_);
    if (owner_ != std::this_thread::get_id()) acquire(lock);
    ++entries_;
  }

  void exit() {
    const std::unique_lock lock = lock_as_owner();
    if (--entries_ == 0) release();
  }

  // For ever, unless the time is positive.
  void wait(std::chrono::milliseconds time) {
    std::unique_lock lock = lock_as_owner();
    const uint64_t ticket = waiting_.emplace_back(++last_ticket_);
    const int entries = std::exchange(entries_, 0);
    release();
    const auto is_notified = [&] { return std::ranges::count(waiting_, ticket) == 0; };
    if (time.count() > 0) {
      changed_.wait_for(lock, std::min<std::chrono::milliseconds>(time, std::chrono::years(100)), is_notified);
    } else {
      changed_.wait(lock, is_notified);
    }
    waiting_.remove(ticket);
    acquire(lock);
    entries_ = entries;
  }

  void notify(size_t most) {
    const std::unique_lock lock = lock_as_owner();
    for (; most > 0 && !waiting_.empty(); --most) waiting_.pop_front();
  }

 private:
  std::unique_lock<std::mutex> lock_as_owner() {
    std::unique_lock lock(mutex_);
    require(owner_ == std::this_thread::get_id(), JVMTI_ERROR_NOT_MONITOR_OWNER);
    return lock;
  }

  // A suspended thread must not take it: the debugger's own threads would then wait for ever.
  void acquire(std::unique_lock<std::mutex>& lock) {
    const Thread* const thread = Thread::current();
    for (;; lock.lock()) {
      changed_.wait(lock, [&] { return owner_ == std::thread::id(); });
      if (thread == nullptr || thread->anchor == nullptr || !thread->is_suspended) break;
      lock.unlock();
      await_resumption(*thread);
    }
    owner_ = std::this_thread::get_id();
  }

  void release() {
    owner_ = {};
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread::id owner_;
  int entries_ = 0;
  std::list<uint64_t> waiting_;
  uint64_t last_ticket_ = 0;
};

void create(Environment& /*env*/, const char* /*name*/, jrawMonitorID& result) {
  result = reinterpret_cast<jrawMonitorID>(new RawMonitor);
}

void destroy(Environment& /*env*/, jrawMonitorID id) { delete &RawMonitor::of(id); }

void enter_monitor(Environment& /*env*/, jrawMonitorID id) { RawMonitor::of(id).enter(); }

void exit_monitor(Environment& /*env*/, jrawMonitorID id) { RawMonitor::of(id).exit(); }

void wait(Environment& /*env*/, jrawMonitorID id, jlong millis) {
  RawMonitor::of(id).wait(std::chrono::milliseconds(millis));
}

template <size_t kMost>
void notify(Environment& /*env*/, jrawMonitorID id) {
  RawMonitor::of(id).notify(kMost);
}

}  // namespace

void add_raw_monitor_functions(FunctionTable& table) {
  table.CreateRawMonitor = entry<create>;
  table.DestroyRawMonitor = entry<destroy>;
  table.RawMonitorEnter = entry<enter_monitor>;
  table.RawMonitorExit = entry<exit_monitor>;
  table.RawMonitorWait = entry<wait>;
  table.RawMonitorNotify = entry<notify<1>>;
  table.RawMonitorNotifyAll = entry<notify<SIZE_MAX>>;
}

}  // namespace craton::vm::agents
