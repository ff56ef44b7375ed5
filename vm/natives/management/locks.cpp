#include "vm/natives/management/locks.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/known.hpp"
#include "vm/sync/frame_monitors.hpp"
#include "vm/sync/monitor.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm::jdk::management {
namespace {

constinit const KnownField<Object*> kParkBlocker{"java/lang/Thread", "parkBlocker"};
constinit const KnownField<Object*> kSynchronizerOwner{"java/util/concurrent/locks/AbstractOwnableSynchronizer",
                                                       "exclusiveOwnerThread"};

bool is_parked(const Thread& thread) {
  const ThreadStatus status = status_of(owner_of(thread));
  return status == ThreadStatus::Parked || status == ThreadStatus::ParkedTimed;
}

// The thread that must act before this one can go on.
Thread* blocker_of(const Thread& thread, bool monitors_only) {
  if (owner_of(thread) == nullptr) return nullptr;
  if (status_of(owner_of(thread)) != ThreadStatus::Blocked && (monitors_only || !is_parked(thread))) return nullptr;
  Object* owner = awaited_lock(thread).owner;
  return owner != nullptr ? thread_of(owner) : nullptr;
}

}  // namespace

void load_lock_classes() { static_cast<void>(*kSynchronizerOwner); }

AwaitedLock awaited_lock(const Thread& thread) {
  if (thread.blocked_on != nullptr) {
    const Thread* owner = monitor_owner(thread.blocked_on);
    // A thread that has just got the monitor in its safe region has not yet said so.
    return {thread.blocked_on, owner != nullptr && owner != &thread ? owner_of(*owner) : nullptr};
  }
  if (!is_parked(thread)) return {};
  Object* blocker = kParkBlocker.get(owner_of(thread));
  return {blocker, is_instance(blocker, *kSynchronizerOwner->holder) ? kSynchronizerOwner.get(blocker) : nullptr};
}

std::vector<HeldMonitor> held_monitors(const Thread& thread, size_t max_depth) {
  std::vector<HeldMonitor> held;
  StackWalk walk(thread);
  for (size_t depth = 0; depth < max_depth; ++depth) {
    const std::optional<StackEntry> entry = walk.next();
    if (!entry) break;
    if (walk.frame().method == nullptr) continue;  // Compiled code keeps its monitors where only it can find them.
    for_each_monitor(walk.frame(), entry->bci, [&](Object* object) {
      // Waiting gives a monitor up, and a synchronized method has its frame before it has its monitor.
      if (monitor_owner(object) == &thread) held.push_back({object, static_cast<int32_t>(depth)});
    });
  }
  return held;
}

std::unordered_map<Object*, std::vector<Object*>> owned_synchronizers() {
  std::unordered_map<Object*, std::vector<Object*>> owned;
  for_each_instance(*kSynchronizerOwner->holder, [&](Object* synchronizer) {
    if (Object* owner = kSynchronizerOwner.get(synchronizer)) owned[owner].push_back(synchronizer);
  });
  return owned;
}

// Each thread waits for at most one other, so a walk that meets itself has found a cycle.
std::vector<Object*> deadlocked_threads(bool monitors_only) {
  std::vector<Object*> deadlocked;
  std::unordered_set<const Thread*> seen;
  for (const Thread* start : attached_threads()) {
    std::vector<const Thread*> path;
    const Thread* next = start;
    for (; next != nullptr && seen.insert(next).second; next = blocker_of(*next, monitors_only)) {
      path.push_back(next);
    }
    for (auto member = std::ranges::find(path, next); member != path.end(); ++member) {
      if (is_listed(**member)) deadlocked.push_back((*member)->object);
    }
  }
  return deadlocked;
}

}  // namespace craton::vm::jdk::management
