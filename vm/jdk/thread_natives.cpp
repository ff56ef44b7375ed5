// The natives of java.lang.Thread.

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "classfile/modified_utf8.hpp"
#include "vm/jdk/exports.hpp"
#include "vm/jdk/stack_traces.hpp"
#include "vm/loader/loader.hpp"
#include "vm/threads/monitor.hpp"

namespace craton::vm::jdk {
namespace {

constinit const KnownClass kThread{"java/lang/Thread"};
constinit const KnownField<int64_t> kStackSize{"java/lang/Thread", "stackSize"};
constinit const KnownField<int32_t> kPriority{"java/lang/Thread", "priority"};
constinit const KnownClass kStackTraceElement{"java/lang/StackTraceElement"};

Object* current_thread(Thread& thread) { return thread.object; }

void start(Thread& thread, Object* target) {
  start_thread(thread, target, static_cast<size_t>(std::max<int64_t>(kStackSize.get(target), 0)));
}

// Linux lets an unprivileged process only lower a priority, so it is recorded and no more.
void set_priority(Thread& /*thread*/, Object* target, int32_t priority) { kPriority.set(target, priority); }

void sleep_millis(Thread& thread, int64_t millis) {
  if (millis < 0) throw_new(thread, kIllegalArgument, "timeout value is negative");
  sleep(thread, from_millis(millis));
}

void wake(Thread& /*thread*/, Object* target) {
  if (Thread* alive = Thread::of(target)) interrupt(*alive);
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
      if (other->object != nullptr && Thread::of(other->object) != nullptr) alive.push_back(other->object);
    }
    capacity = static_cast<int32_t>(alive.size());
    if (capacity != threads->length) continue;
    for (int32_t i = 0; i < capacity; ++i) store_reference(threads->data<Object*>()[i], alive[i]);
    return threads;
  }
}

// A thread that is not alive has a null trace.
Array* dump_threads(Thread& thread, Array* targets) {
  std::vector<std::optional<std::vector<StackEntry>>> stacks(non_null(thread, targets)->length);
  {
    const StoppedWorld world(thread);
    for (size_t i = 0; i < stacks.size(); ++i) {
      Object* target = targets->data<Object*>()[i];
      if (const Thread* alive = target != nullptr ? Thread::of(target) : nullptr) stacks[i] = stack_of(*alive);
    }
  }
  return map_to_array(thread, array_class_of(thread, *kStackTraceElement), stacks,
                      [&](const auto& stack) { return stack ? make_stack_trace(thread, *stack) : nullptr; });
}

// Thread.stop calls resume first, so the three share a message.
void refuse(Thread& thread) {
  throw_new(thread, kUnsupportedOperation, "cratonvm does not support Thread.stop, suspend or resume");
}

}  // namespace

void register_thread_builtins() {
  register_builtins("java/lang/Thread", {
                                            {"currentThread", {}, builtin<current_thread>},
                                            {"holdsLock", {}, builtin<holds_lock>},
                                        });
}

extern "C" {
JNIEXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass /*thread*/) { return run<current_thread>(env); }
JNIEXPORT void JVM_StartThread(JNIEnv* env, jobject target) { run<start>(env, target); }
JNIEXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject target, jint priority) {
  run<set_priority>(env, target, priority);
}
JNIEXPORT void JVM_Yield(JNIEnv* /*env*/, jclass /*thread*/) { sched_yield(); }
JNIEXPORT void JVM_Sleep(JNIEnv* env, jclass /*thread*/, jlong millis) { run<sleep_millis>(env, millis); }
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
