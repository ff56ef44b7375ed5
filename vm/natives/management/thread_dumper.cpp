// A thread as JDK 25's HotSpotDiagnosticMXBean.dumpThreads wants it.

#include <algorithm>

#include "vm/jdk/throwables.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/management/snapshots.hpp"
#include "vm/natives/stacks/stack_traces.hpp"

namespace craton::vm::jdk::management {
namespace {

constexpr std::string_view kSnapshotName = "jdk/internal/vm/ThreadSnapshot";
constexpr std::string_view kLockName = "jdk/internal/vm/ThreadSnapshot$ThreadLock";
constinit const KnownClass kSnapshot{kSnapshotName};
constinit const KnownField<Object*> kName{kSnapshotName, "name"};
constinit const KnownField<int32_t> kStatus{kSnapshotName, "threadStatus"};
constinit const KnownField<Array*> kStack{kSnapshotName, "stackTrace"};
constinit const KnownField<Array*> kLocks{kSnapshotName, "locks"};
constinit const KnownField<int32_t> kBlockerKind{kSnapshotName, "blockerTypeOrdinal"};
constinit const KnownField<Object*> kBlocker{kSnapshotName, "blockerObject"};
constinit const KnownField<Object*> kCarrier{kSnapshotName, "carrierThread"};
constinit const KnownClass kLock{kLockName};
constinit const KnownField<int32_t> kLockDepth{kLockName, "depth"};
constinit const KnownField<Object*> kLockObject{kLockName, "obj"};
constinit const KnownField<Object*> kThreadName{"java/lang/Thread", "name"};

// An ordinal of ThreadSnapshot.BlockerLockType.
int32_t blocker_kind(ThreadStatus status) {
  if (status == ThreadStatus::Parked || status == ThreadStatus::ParkedTimed) return 0;
  return status == ThreadStatus::Blocked ? 1 : 2;
}

// Null if the thread is not alive.
Object* describe(Thread& thread, Object* target) {
  Roots roots;
  const auto select = [&] { return std::vector<const Thread*>{thread_of(target)}; };
  Snapshot seen = take_snapshots(thread, select, {kMaxBacktraceDepth, true, false}, roots).front();
  if (seen.thread == nullptr) return nullptr;

  const auto is_hidden = [](StackEntry entry) { return entry.method->is_hidden; };
  Object* snapshot = kSnapshot.allocate(thread);
  kLocks.set(snapshot, map_to_array(thread, *kLock, seen.monitors, [&](HeldMonitor held) {
               const auto hidden_above = std::ranges::count_if(std::span(seen.stack).first(held.depth), is_hidden);
               Object* lock = kLock.allocate(thread);
               kLockDepth.set(lock, held.depth - static_cast<int32_t>(hidden_above));
               kLockObject.set(lock, held.object);
               return lock;
             }));
  std::erase_if(seen.stack, is_hidden);
  kStack.set(snapshot, make_stack_trace(thread, seen.stack));
  kName.set(snapshot, kThreadName.get(target));
  kStatus.set(snapshot, static_cast<int32_t>(seen.status));
  if (is_virtual(target)) kCarrier.set(snapshot, seen.carrier);
  kBlocker.set(snapshot, seen.awaited.object);
  kBlockerKind.set(snapshot, blocker_kind(seen.status));
  return snapshot;
}

}  // namespace

extern "C" JNIEXPORT jobject JVM_CreateThreadSnapshot(JNIEnv* env, jobject target) {
  return run<describe>(env, target);
}

}  // namespace craton::vm::jdk::management
