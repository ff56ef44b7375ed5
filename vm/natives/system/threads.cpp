// The natives of java.lang.Thread.

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "classfile/modified_utf8.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/loader/loader.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/stacks/stack_traces.hpp"
#include "vm/sync/monitor.hpp"
#include "vm/sync/waiting.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm::jdk {
namespace {

constinit const KnownClass kThread{"java/lang/Thread"};
constinit const KnownClass kStackTraceElement{"java/lang/StackTraceElement"};

Object* current_thread(Thread& thread) { return thread.current_object; }

Object* current_carrier(Thread& thread) { return thread.object; }

Done set_current_thread(Thread& thread, Object* /*carrier*/, Object* object) {
  thread.current_object = object;
  return {};
}

void start(Thread& thread, Object* target) { start_thread(thread, target, stack_size_of(target), run_thread); }

// Linux lets an unprivileged process only lower a priority, so it is recorded and no more.
void record_priority(Thread& /*thread*/, Object* target, int32_t priority) { set_priority(target, priority); }

// The unit is the millisecond before 21, and since then the nanosecond.
void sleep_for(Thread& thread, int64_t time) {
  if (time < 0) throw_new(thread, kIllegalArgument, "timeout value is negative");
  sleep(thread, since(21) ? std::chrono::nanoseconds(time) : from_millis(time));
}

Object* scoped_value_cache(Thread& thread) { return thread.scoped_value_cache; }
Done set_scoped_value_cache(Thread& thread, Object* cache) {
  thread.scoped_value_cache = cache;
  return {};
}

// These serve a VM that drops a thread's scoped-value bindings and finds them again on its stack. This one keeps them.
Object* find_scoped_value_bindings(Thread& /*thread*/) { return nullptr; }
void keep_bindings_on_stack(Thread& /*thread*/) {}

void wake(Thread& /*thread*/, Object* target) {
  if (Thread* alive = is_virtual(target) ? nullptr : thread_of(target)) interrupt(*alive);
}

bool holds_lock(Thread& thread, Object* object) { return monitor_owner(non_null(thread, object)) == &thread; }

// The first thread's name is the name of the process, which stays.
void set_native_name(Thread& thread, Object* target, Object* name) {
  constexpr size_t kLongestName = 15;
  if (target != thread.object || gettid() == getpid()) return;
  pthread_setname_np(pthread_self(), classfile::encode_utf8(to_utf16(name)).substr(0, kLongestName).c_str());
}

Array* all_threads(Thread& thread) {
  // Nothing may be allocated between listing the threads and storing them, or one that has ended could be collected.
  for (int32_t capacity = 0;;) {
    Array* threads = new_array(thread, *kThread, capacity);
    const StoppedWorld world(thread);
    std::vector<Object*> alive;
    for (const Thread* other : attached_threads()) {
      if (is_listed(*other)) alive.push_back(other->object);
    }
    capacity = static_cast<int32_t>(alive.size());
    if (capacity != threads->length) continue;
    for (int32_t i = 0; i < capacity; ++i) store_reference(threads->data<Object*>()[i], alive[i]);
    return threads;
  }
}

// The other thread may leave these frames, and their classes die, while the trace is being made.
std::vector<StackEntry> kept_stack_of(const Thread& target, GlobalRootLists& roots) {
  std::vector<StackEntry> stack = stack_of(target);
  std::vector<Object*>& loaders = roots.lists.emplace_back();
  for (const StackEntry& entry : stack) loaders.push_back(entry.method->holder->mortal_loader);
  return stack;
}

// A thread that is not alive has a null trace.
Array* dump_threads(Thread& thread, Array* targets) {
  std::vector<std::optional<std::vector<StackEntry>>> stacks(non_null(thread, targets)->length);
  GlobalRootLists roots;
  {
    const StoppedWorld world(thread);
    for (size_t i = 0; i < stacks.size(); ++i) {
      Object* target = targets->data<Object*>()[i];
      if (const Thread* alive = target != nullptr ? thread_of(target) : nullptr)
        stacks[i] = kept_stack_of(*alive, roots);
    }
  }
  return map_to_array(thread, array_class_of(thread, *kStackTraceElement), stacks,
                      [&](const auto& stack) { return stack ? make_stack_trace(thread, *stack) : nullptr; });
}

// Without hidden frames. Null if the thread is not alive.
Array* stack_trace_of(Thread& thread, Object* target) {
  std::vector<StackEntry> stack;
  GlobalRootLists roots;
  {
    const StoppedWorld world(thread);
    const Thread* alive = thread_of(target);
    if (alive == nullptr) return nullptr;
    stack = kept_stack_of(*alive, roots);
  }
  std::erase_if(stack, [](StackEntry entry) { return entry.method->is_hidden; });
  return make_stack_trace(thread, std::span(stack).first(std::min(stack.size(), kMaxBacktraceDepth)));
}

// Thread.stop calls resume first, so the three share a message.
void refuse(Thread& thread) {
  throw_new(thread, kUnsupportedOperation, "cratonvm does not support Thread.stop, suspend or resume");
}

}  // namespace

void register_thread_builtins() {
  register_leaves("java/lang/Thread", {{"scopedValueCache", {}, leaf<scoped_value_cache>()},
                                       {"setScopedValueCache", {}, leaf<set_scoped_value_cache>()},
                                       {"currentCarrierThread", {}, leaf<current_carrier>()},
                                       {"setCurrentThread", {}, leaf<set_current_thread>()}});
  register_builtins("java/lang/Thread", {
                                            {"currentThread", {}, builtin<current_thread>},
                                            {"holdsLock", {}, builtin<holds_lock>},
                                            {"findScopedValueBindings", {}, builtin<find_scoped_value_bindings>},
                                            {"ensureMaterializedForStackWalk", {}, builtin<keep_bindings_on_stack>},
                                        });
}

extern "C" {
JNIEXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass /*thread*/) { return run<current_thread>(env); }
JNIEXPORT void JVM_StartThread(JNIEnv* env, jobject target) { run<start>(env, target); }
JNIEXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject target, jint priority) {
  run<record_priority>(env, target, priority);
}
JNIEXPORT void JVM_Yield(JNIEnv* /*env*/, jclass /*thread*/) { sched_yield(); }
JNIEXPORT void JVM_Sleep(JNIEnv* env, jclass /*thread*/, jlong time) { run<sleep_for>(env, time); }
JNIEXPORT void JVM_SleepNanos(JNIEnv* env, jclass /*thread*/, jlong time) { run<sleep_for>(env, time); }
JNIEXPORT jobject JVM_GetStackTrace(JNIEnv* env, jobject target) { return run<stack_trace_of>(env, target); }
JNIEXPORT jlong JVM_GetNextThreadIdOffset(JNIEnv* /*env*/, jclass /*thread*/) {
  return reinterpret_cast<jlong>(&next_thread_id());
}
JNIEXPORT void JVM_Interrupt(JNIEnv* env, jobject target) { run<wake>(env, target); }
JNIEXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass /*thread*/, jobject object) {
  return run<holds_lock>(env, object);
}
JNIEXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject target, jstring name) {
  run<set_native_name>(env, target, name);
}
JNIEXPORT jobject JVM_GetAllThreads(JNIEnv* env, jclass /*thread*/) { return run<all_threads>(env); }
JNIEXPORT jobject JVM_DumpThreads(JNIEnv* env, jclass /*thread*/, jobject targets) {
  return run<dump_threads>(env, targets);
}
JNIEXPORT void JVM_StopThread(JNIEnv* env, jobject /*target*/, jobject /*throwable*/) { run<refuse>(env); }
JNIEXPORT void JVM_SuspendThread(JNIEnv* env, jobject /*target*/) { run<refuse>(env); }
JNIEXPORT void JVM_ResumeThread(JNIEnv* env, jobject /*target*/) { run<refuse>(env); }
}

}  // namespace craton::vm::jdk
