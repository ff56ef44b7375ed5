#include "vm/sync/monitor.hpp"

#include <algorithm>
#include <bit>
#include <boost/intrusive/list.hpp>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "vm/heap/heap.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/virtual_threads.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/low_memory.hpp"
#include "vm/sync/thin_lock.hpp"
#include "vm/threads/parker.hpp"
#include "vm/threads/registry.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

namespace intrusive = boost::intrusive;

// A thread in Object.wait, or a virtual one that has left its carrier to wait for the monitor. It is on that one's
// stack.
struct Waiter {
  using Link = intrusive::list_member_hook<>;

  Thread* thread;
  Continuation* unmounts;  // The same, if it does.
  std::atomic<bool> notified = false;
  Link in_wait_set = {};
  Link in_queue = {};
};

template <Waiter::Link Waiter::* kLink>
using Waiters = intrusive::list<Waiter, intrusive::member_hook<Waiter, Waiter::Link, kLink>>;

struct Monitor {
  Object* object = nullptr;
  std::atomic<uint32_t> owner = 0;
  // Only the owner touches these two.
  uint32_t reentries = 0;
  Waiters<&Waiter::in_wait_set> wait_set;

  std::atomic<int> users = 0;     // Threads that hold on to it in a safe region, which forbids deflation.
  std::atomic<int> sleepers = 0;  // On `released`, or in the queue.
  std::mutex mutex;
  std::condition_variable released;
  Waiters<&Waiter::in_queue> queue;
  const Waiter* successor = nullptr;  // It has been taken from the queue, and has yet to try again.

  bool try_acquire(const Thread& thread) {
    uint32_t nobody = 0;
    return owner.compare_exchange_strong(nobody, thread.id);
  }

  void acquire_sleeping(const Thread& thread) {
    std::unique_lock lock(mutex);
    ++sleepers;
    released.wait(lock, [&] { return try_acquire(thread); });
    --sleepers;
  }

  void enqueue(Waiter& waiter) {
    if (waiter.in_queue.is_linked()) return;
    queue.push_back(waiter);
    ++sleepers;
  }

  bool acquire_or_stay_in_queue(Waiter& waiter) {
    const std::scoped_lock lock(mutex);
    if (successor == &waiter) successor = nullptr;
    enqueue(waiter);
    if (!try_acquire(*waiter.thread)) return false;
    queue.erase(queue.iterator_to(waiter));
    --sleepers;
    return true;
  }

  void acquire_unmounting(Waiter& waiter) {
    while (!acquire_or_stay_in_queue(waiter)) jdk::unmount_until_unblocked(*waiter.unmounts);
  }

  // It wakes one of each kind, since a virtual thread may have to wait for the carrier of one that sleeps.
  void release() {
    owner = 0;
    if (sleepers == 0) return;
    {
      const std::scoped_lock lock(mutex);
      if (successor == nullptr && !queue.empty()) {
        successor = &queue.front();
        queue.pop_front();
        --sleepers;
        jdk::unblock(successor->unmounts->virtual_thread);
      }
    }
    released.notify_one();
  }
};

// The time that a thread is blocked on a monitor or waiting in it.
class BlockedScope {
 public:
  BlockedScope(const Waiter& waiter, Monitor& monitor, jdk::ThreadStatus status)
      : thread_(*waiter.thread), monitor_(monitor) {
    if (waiter.unmounts != nullptr) {
      virtual_thread_.emplace(waiter.unmounts->virtual_thread);
    } else {
      status_.emplace(thread_, status);
    }
    ++monitor.users;
    thread_.blocked_on = monitor.object;
  }
  BlockedScope(const BlockedScope&) = delete;
  BlockedScope& operator=(const BlockedScope&) = delete;
  ~BlockedScope() {
    thread_.blocked_on = nullptr;
    --monitor_.users;
  }

 private:
  Thread& thread_;
  Monitor& monitor_;
  std::optional<jdk::StatusScope> status_;
  std::optional<GlobalRoot> virtual_thread_;  // Nothing else need refer to it, and the monitor may yet wake it.
};

std::mutex pool_mutex;
auto& monitors_in_use = *new std::vector<Monitor*>;
auto& spare_monitors = *new std::vector<Monitor*>;

Monitor& monitor_in(uint32_t word) { return *reinterpret_cast<Monitor*>(uintptr_t{word & ~kInflated}); }

uint32_t owner_in(uint32_t word) {
  return (word & kInflated) != 0 ? monitor_in(word).owner.load() : word >> kOwnerShift;
}

// Any thread may inflate a thin lock, which carries its owner over; the owner's next exchange then fails.
Monitor& inflate(Object* object) {
  uint32_t word = object->lock_word;
  if ((word & kInflated) != 0) return monitor_in(word);

  const std::scoped_lock lock(pool_mutex);
  if (spare_monitors.empty()) {
    spare_monitors.reserve(std::bit_ceil(monitors_in_use.size() + 1));  // For all, since deflating must not fail.
    spare_monitors.push_back(&new_low<Monitor>());
  }
  Monitor& monitor = *spare_monitors.back();
  monitor.object = object;
  do {
    if ((word & kInflated) != 0) return monitor_in(word);
    monitor.owner = word >> kOwnerShift;
    monitor.reentries = (word & kReentryMask) / kReentry;
  } while (!object->lock_word.compare_exchange_weak(word, reinterpret_cast<uintptr_t>(&monitor) | kInflated));
  spare_monitors.pop_back();
  monitors_in_use.push_back(&monitor);
  return monitor;
}

void enter_inflated(Thread& thread, Monitor& monitor, bool may_unmount) {
  if (monitor.owner == thread.id) {
    ++monitor.reentries;
    return;
  }
  constexpr int kSpins = 100;  // Most critical sections are shorter than a sleep and a wake-up.
  for (int spin = 0; spin < kSpins; ++spin) {
    if (monitor.owner.load(std::memory_order_relaxed) == 0 && monitor.try_acquire(thread)) return;
    __builtin_ia32_pause();
  }
  {
    Waiter waiter{&thread, may_unmount ? jdk::as_unmountable(thread) : nullptr};
    const BlockedScope blocked(waiter, monitor, jdk::ThreadStatus::Blocked);
    if (debugger_hook != nullptr) debugger_hook->monitor_contended(thread, monitor.object);
    if (waiter.unmounts != nullptr) {
      monitor.acquire_unmounting(waiter);
    } else {
      const SafeRegion region(thread);
      monitor.acquire_sleeping(thread);
    }
  }
  if (debugger_hook != nullptr) debugger_hook->monitor_entered(thread, monitor.object);
}

void enter(Thread& thread, Object* object, bool may_unmount) {
  uint32_t word = object->lock_word;
  const uint32_t mine = thread.id << kOwnerShift;
  while (word == 0 || ((word & ~kReentryMask) == mine && (word & kReentryMask) != kReentryMask)) {
    if (object->lock_word.compare_exchange_weak(word, word == 0 ? mine : word + kReentry)) return;
  }
  enter_inflated(thread, inflate(object), may_unmount);
}

// Gives the monitor up, and has it again when it returns.
void wait_in(Monitor& monitor, Waiter& waiter, Timeout timeout) {
  Thread& thread = *waiter.thread;
  const BlockedScope blocked(waiter, monitor, timeout ? jdk::ThreadStatus::WaitingTimed : jdk::ThreadStatus::Waiting);
  monitor.wait_set.push_back(waiter);
  const uint32_t reentries = std::exchange(monitor.reentries, 0);
  if (waiter.unmounts != nullptr) {
    jdk::prepare_to_wait(*waiter.unmounts, timeout);
    monitor.release();
    waiter.unmounts->yield();
    monitor.acquire_unmounting(waiter);
  } else {
    const std::atomic_ref<bool> interrupted = jdk::interrupt_flag(thread);
    monitor.release();
    const SafeRegion region(thread);
    thread.parker->wait(timeout, [&] { return waiter.notified || interrupted; });
    jdk::set_status(thread, jdk::ThreadStatus::Blocked);
    monitor.acquire_sleeping(thread);
  }
  monitor.reentries = reentries;
  if (!waiter.notified) monitor.wait_set.erase(monitor.wait_set.iterator_to(waiter));
}

void wake(Monitor& monitor, Waiter& waiter) {
  if (waiter.unmounts == nullptr) jdk::set_status(*waiter.thread, jdk::ThreadStatus::Blocked);
  waiter.notified = true;
  if (waiter.unmounts == nullptr) return waiter.thread->parker->wake();
  jdk::note_notified(*waiter.unmounts);
  const std::scoped_lock lock(monitor.mutex);
  if (monitor.successor != &waiter) monitor.enqueue(waiter);
}

[[noreturn]] void throw_not_owner(Thread& thread) {
  throw_new(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

void notify(Thread& thread, Object* object, size_t most) {
  const uint32_t word = object->lock_word;
  if (owner_in(word) != thread.id) throw_not_owner(thread);
  if ((word & kInflated) == 0) return;  // Waiting inflates.
  Monitor& monitor = monitor_in(word);
  for (; most > 0 && !monitor.wait_set.empty(); --most) {
    Waiter& waiter = monitor.wait_set.front();
    monitor.wait_set.pop_front();
    wake(monitor, waiter);
  }
}

}  // namespace

void monitor_enter(Thread& thread, Object* object) { enter(thread, object, false); }

void monitor_enter_for_bytecode(Thread& thread, Object* object) { enter(thread, object, true); }

bool try_monitor_exit(const Thread& thread, Object* object) {
  uint32_t word = object->lock_word;
  if (owner_in(word) != thread.id) return false;
  while ((word & kInflated) == 0) {
    if (object->lock_word.compare_exchange_weak(word, (word & kReentryMask) != 0 ? word - kReentry : 0)) return true;
  }
  Monitor& monitor = monitor_in(word);
  if (monitor.reentries > 0) {
    --monitor.reentries;
  } else {
    monitor.release();
  }
  return true;
}

void monitor_exit(Thread& thread, Object* object) {
  if (!try_monitor_exit(thread, object)) throw_not_owner(thread);
}

void monitor_wait(Thread& thread, Object* object, Timeout timeout) {
  if (owner_in(object->lock_word) != thread.id) throw_not_owner(thread);
  jdk::throw_if_interrupted(thread);
  if (debugger_hook != nullptr) debugger_hook->monitor_waiting(thread, object, timeout);
  Waiter waiter{&thread, jdk::as_unmountable(thread)};
  wait_in(inflate(object), waiter, timeout);
  if (debugger_hook != nullptr)
    debugger_hook->monitor_waited(thread, object, !waiter.notified && !jdk::interrupt_flag(thread));
  // Not if it has been notified too: that must not be lost.
  if (!waiter.notified) jdk::throw_if_interrupted(thread);
}

void monitor_notify(Thread& thread, Object* object) { notify(thread, object, 1); }

void monitor_notify_all(Thread& thread, Object* object) { notify(thread, object, SIZE_MAX); }

Thread* monitor_owner(Object* object) {
  const uint32_t id = owner_in(object->lock_word);
  if (id == 0) return nullptr;
  if (Thread* self = Thread::current(); self != nullptr && self->id == id) return self;
  return thread_with_id(id);
}

void deflate_monitors(bool (*is_dead)(Object*)) {
  std::erase_if(monitors_in_use, [&](Monitor* monitor) {
    if (monitor->users > 0 || (monitor->owner != 0 && !is_dead(monitor->object))) return false;
    monitor->object->lock_word = 0;
    spare_monitors.push_back(monitor);
    return true;
  });
}

MonitorLock::~MonitorLock() { try_monitor_exit(thread_, object_); }

}  // namespace craton::vm
