// ThreadMXBean: snapshots of threads, their CPU time and allocation, and deadlocks.
#include <pthread.h>

#include <algorithm>
#include <ctime>

#include "vm/jdk/java_threads.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/management/interface.hpp"
#include "vm/natives/management/snapshots.hpp"
#include "vm/natives/stacks/stack_traces.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm::jdk::management {
namespace {

constinit const KnownClass kThread{"java/lang/Thread"};
constinit const KnownMethod kNewThreadInfo{"java/lang/management/ThreadInfo", "<init>",
                                           "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                                           "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

// For a thread that is not alive, and for times that are not measured.
constexpr int64_t kUnknown = -1;

// The live threads with these IDs, null for each of the others; with no IDs, all of them. The world is stopped.
std::vector<const Thread*> select_threads(Array* ids) {
  std::vector<const Thread*> selected;
  std::unordered_map<int64_t, const Thread*> by_id;
  for (const Thread* thread : attached_threads()) {
    if (!is_listed(*thread)) continue;
    selected.push_back(thread);
    by_id[id_of(thread->object)] = thread;
  }
  if (ids == nullptr) return selected;
  selected.clear();
  for (const int64_t id : ids->elements<int64_t>()) selected.push_back(by_id[id]);
  return selected;
}

Object* to_thread_info(Thread& thread, const Snapshot& snapshot) {
  if (snapshot.thread == nullptr) return nullptr;
  constexpr int32_t kInNative = 0x400000;
  const int32_t state = static_cast<int32_t>(snapshot.status) | (snapshot.is_in_native ? kInNative : 0);
  Array* stack = make_stack_trace(thread, snapshot.stack);
  Array* monitors =
      map_to_array(thread, *kObjectClass, snapshot.monitors, [](HeldMonitor held) { return held.object; });
  Array* depths = new_array(thread, Type::Int, monitors->length);
  std::ranges::transform(snapshot.monitors, depths->data<int32_t>(), &HeldMonitor::depth);
  Array* synchronizers = map_to_array(thread, *kObjectClass, snapshot.synchronizers, std::identity());
  return kNewThreadInfo.construct(thread, snapshot.thread, state, snapshot.awaited.object, snapshot.awaited.owner,
                                  snapshot.times_blocked, kUnknown, snapshot.times_waited, kUnknown, stack, monitors,
                                  depths, synchronizers);
}

// A negative depth is the whole stack.
Array* describe_threads(Thread& thread, Array* ids, bool with_monitors, bool with_synchronizers, int32_t max_depth) {
  Roots roots;
  const std::vector<Snapshot> snapshots = take_snapshots(
      thread, [&] { return select_threads(ids); },
      {max_depth < 0 ? SIZE_MAX : max_depth, with_monitors, with_synchronizers}, roots);
  return map_to_array(thread, *kNewThreadInfo->holder, snapshots,
                      [&](const Snapshot& snapshot) { return to_thread_info(thread, snapshot); });
}

void describe_threads_into(Thread& thread, Array* ids, int32_t max_depth, Array* infos) {
  copy_array(thread, describe_threads(thread, non_null(thread, ids), false, false, max_depth), 0, infos, 0,
             ids->length);
}

int64_t read_clock(clockid_t clock) {
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : kUnknown;
}

int64_t cpu_time_of(const Thread* thread, bool with_system_time) {
  if (thread == nullptr) return kUnknown;
  clockid_t clock{};
  if (thread->os_thread == 0) return 0;  // It has not begun to run.
  if (pthread_getcpuclockid(thread->os_thread, &clock) != 0) return kUnknown;
  const int64_t total = read_clock(clock);
  if (with_system_time) return total;
  // Linux names what a thread's clock counts in the ID's low bits. User time is sampled, so it can overshoot.
  constexpr clockid_t kKindBits = 3;
  constexpr clockid_t kUserTime = 1;
  return std::min(total, read_clock((clock & ~kKindBits) | kUserTime));
}

int64_t bytes_allocated_by(const Thread* thread) {
  return thread != nullptr ? static_cast<int64_t>(innermost(*thread).buffer.allocated_bytes()) : kUnknown;
}

// Stopping the world keeps the threads from ending meanwhile.
template <typename Measure>
void measure_each(Thread& thread, Array* ids, Array* results, const Measure& measure) {
  const StoppedWorld world(thread);
  std::ranges::transform(select_threads(ids), results->data<int64_t>(), measure);
}

// The ID 0 is the caller.
template <typename Measure>
int64_t measure_one(Thread& thread, int64_t id, const Measure& measure) {
  if (id == 0 || (is_listed(thread) && id == id_of(thread.object))) return measure(&thread);
  Array* one = new_array(thread, Type::Long, 1);
  *one->data<int64_t>() = id;
  measure_each(thread, one, one, measure);
  return *one->data<int64_t>();
}

void cpu_times(Thread& thread, Array* ids, Array* times, bool with_system_time) {
  measure_each(thread, ids, times, [&](const Thread* other) { return cpu_time_of(other, with_system_time); });
}

int64_t cpu_time(Thread& thread, int64_t id, bool with_system_time) {
  return measure_one(thread, id, [&](const Thread* other) { return cpu_time_of(other, with_system_time); });
}

void allocations(Thread& thread, Array* ids, Array* sizes) { measure_each(thread, ids, sizes, bytes_allocated_by); }

int64_t allocation(Thread& thread, int64_t id) { return measure_one(thread, id, bytes_allocated_by); }

int64_t total_allocation(Thread& thread) {
  const StoppedWorld world(thread);
  return static_cast<int64_t>(bytes_allocated_by_all_threads());
}

Array* find_deadlocks(Thread& thread, bool monitors_only) {
  load_lock_classes();
  Roots roots;
  std::vector<Object*> deadlocked;
  {
    const StoppedWorld world(thread);
    deadlocked = deadlocked_threads(monitors_only);
    for (Object* member : deadlocked) roots.keep(member);
  }
  return deadlocked.empty() ? nullptr : map_to_array(thread, *kThread, deadlocked, std::identity());
}

}  // namespace

void add_thread_entries(Table& table) {
  table.set(
      Entry::ThreadInfo, +[](JNIEnv* env, jlongArray ids, jint max_depth, jobjectArray infos) -> jint {
        run<describe_threads_into>(env, ids, max_depth, infos);
        return 0;
      });
  table.set(
      Entry::DumpThreads,
      +[](JNIEnv* env, jlongArray ids, jboolean monitors, jboolean synchronizers, jint max_depth) -> jobject {
        return run<describe_threads>(env, ids, monitors, synchronizers, max_depth);
      });
  table.set(Entry::ThreadTime, +[](JNIEnv* env, jlong id, jboolean total) { return run<cpu_time>(env, id, total); });
  table.set(
      Entry::ThreadTimes,
      +[](JNIEnv* env, jlongArray ids, jlongArray times, jboolean total) { run<cpu_times>(env, ids, times, total); });
  table.set(Entry::AllocatedByThread, +[](JNIEnv* env, jlong id) { return run<allocation>(env, id); });
  table.set(
      Entry::AllocatedByThreads,
      +[](JNIEnv* env, jlongArray ids, jlongArray sizes) { run<allocations>(env, ids, sizes); });
  table.set(Entry::AllocatedInAll, +[](JNIEnv* env) { return run<total_allocation>(env); });
  table.set(Entry::MonitorDeadlocks, +[](JNIEnv* env) -> jobject { return run<find_deadlocks>(env, true); });
  table.set(
      Entry::Deadlocks,
      +[](JNIEnv* env, jboolean monitors_only) -> jobject { return run<find_deadlocks>(env, monitors_only); });
}

}  // namespace craton::vm::jdk::management
