#include "vm/natives/management/snapshots.hpp"

#include "vm/natives/stacks/stack_traces.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm::jdk::management {
namespace {

bool is_in_native(const Thread& thread) {
  const std::optional<StackEntry> top = StackWalk(thread).next();
  return status_of(owner_of(thread)) == ThreadStatus::Runnable && &thread != Thread::current() &&
         (!top || top->method->is(classfile::kNative));
}

}  // namespace

std::vector<Snapshot> take_snapshots(Thread& self, const std::function<std::vector<const Thread*>()>& select,
                                     Detail detail, Roots& roots) {
  load_lock_classes();
  const StoppedWorld world(self);
  std::unordered_map<Object*, std::vector<Object*>> synchronizers;
  if (detail.with_synchronizers) synchronizers = owned_synchronizers();
  std::vector<Snapshot> snapshots;
  for (const Thread* thread : select()) {
    Snapshot& snapshot = snapshots.emplace_back();
    if (thread == nullptr) continue;
    snapshot = {.thread = owner_of(*thread),
                .carrier = thread->object,
                .status = status_of(owner_of(*thread)),
                .is_in_native = is_in_native(*thread),
                .times_blocked = thread->times_blocked,
                .times_waited = thread->times_waited,
                .awaited = awaited_lock(*thread),
                .stack = stack_of(*thread, detail.max_depth),
                .monitors = held_monitors(*thread, detail.with_monitors ? detail.max_depth : 0),
                .synchronizers = synchronizers[owner_of(*thread)]};
    for (Object* object : {snapshot.thread, snapshot.carrier, snapshot.awaited.object, snapshot.awaited.owner})
      roots.keep(object);
    for (const StackEntry& entry : snapshot.stack) roots.keep(entry.method->holder->mortal_loader);
    for (const HeldMonitor& monitor : snapshot.monitors) roots.keep(monitor.object);
    for (Object* synchronizer : snapshot.synchronizers) roots.keep(synchronizer);
  }
  return snapshots;
}

}  // namespace craton::vm::jdk::management
