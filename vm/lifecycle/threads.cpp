#include "vm/lifecycle/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>

#include "vm/jdk/java_threads.hpp"
#include "vm/jni/jni.hpp"
#include "vm/lifecycle/java_vm.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/options.hpp"
#include "vm/sync/monitor.hpp"
#include "vm/threads/registry.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

std::mutex mutex;
auto& thread_ended = *new std::condition_variable;
ThreadCounts counts{};

// The thread is then alive and counted.
void adopt_thread_object(Thread& thread, Object* thread_object, bool daemon) {
  jdk::mark_alive(thread_object, thread);
  const std::scoped_lock lock(mutex);
  thread.object = thread.current_object = thread_object;
  thread.is_daemon = daemon;
  counts.peak = std::max(counts.peak, ++counts.live);
  counts.daemons += daemon ? 1 : 0;
  ++counts.started;
}

// The constructor reads the current thread as its parent, so the object must be that before it is constructed.
void make_thread_object(Thread& thread, std::string_view name, Object* group, bool daemon) {
  adopt_thread_object(thread, jdk::allocate_thread_object(thread), daemon);
  jdk::construct_thread_object(thread, name, group);
}

// Called as Java code, by the thread itself or by the one that failed to start it.
void release(Thread& thread) {
  if (thread.jni_env != nullptr) jni::destroy_env(thread.jni_env);
  const std::scoped_lock lock(mutex);
  if (thread.object != nullptr) {
    --counts.live;
    counts.daemons -= thread.is_daemon ? 1 : 0;
  }
  unregister_thread(thread);
  thread_ended.notify_all();
}

struct Start {
  Thread& thread;
  ThreadBody body;
};

void* run_java_thread(void* argument) {
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  Thread& thread = start->thread;
  try {
    make_current(thread);
    if (AgentHook* const agents = agent_hook) agents->thread_started(thread);
    start->body(thread);
    detach_current_thread(thread);
  } catch (const std::exception& error) {
    abort_vm(error.what());
  }
  return nullptr;
}

// The parent makes all that needs memory, since only it can report a failure.
bool spawn(Thread& thread, size_t stack_size, ThreadBody body) {
  std::unique_ptr<Start> start;
  try {
    start = std::make_unique<Start>(thread, std::move(body));
    thread.jni_env = jni::create_env(thread, jni::java_vm());
  } catch (const std::bad_alloc&) {
    return false;
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, 2 * stack_size + 3 * kNativeStackReserve);
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, run_java_thread, start.get());
  if (error == 0) std::ignore = start.release();
  pthread_attr_destroy(&attributes);
  return error == 0;
}

bool try_to_start(Object* thread_object, size_t stack_size, ThreadBody body) {
  Thread* child = has_mappings_for_a_thread() ? register_thread(stack_size) : nullptr;
  if (child == nullptr) return false;
  adopt_thread_object(*child, thread_object, jdk::is_daemon(thread_object));
  if (spawn(*child, stack_size, std::move(body))) return true;
  jdk::mark_ended(thread_object, jdk::ThreadStatus::New);
  release(*child);
  return false;
}

// Taking the lock needs memory only while another thread holds it.
bool try_to_announce_end(Thread& thread) try {
  const MonitorLock lock(thread, thread.object);
  jdk::mark_ended(thread.object, jdk::ThreadStatus::Terminated);
  monitor_notify_all(thread, thread.object);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

void start_thread(Thread& thread, Object* thread_object, size_t stack_size, ThreadBody body) {
  if (jdk::thread_of(thread_object) != nullptr) throw_new(thread, "java/lang/IllegalThreadStateException");
  if (try_to_start(thread_object, effective_stack_size(stack_size), std::move(body))) return;
  // The heap is not full, so this is no case for -XX:+ExitOnOutOfMemoryError.
  throw_new(thread, "java/lang/OutOfMemoryError",
            "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Thread& attach_bare_thread() {
  Thread* thread = register_thread(effective_stack_size(0));
  if (thread == nullptr) throw std::bad_alloc();
  make_current(*thread);
  thread->jni_env = jni::create_env(*thread, jni::java_vm());
  return *thread;
}

void make_main_thread(Thread& thread) {
  jdk::make_thread_groups(thread);
  make_thread_object(thread, "main", nullptr, false);  // On 17, System.initPhase1 adds it to its group.
}

Thread* attach_current_thread(std::string_view name, Object* group, bool daemon) {
  Thread* const attached = register_thread(effective_stack_size(0));
  if (attached == nullptr) return nullptr;
  Thread& thread = *attached;
  make_current(thread);
  try {
    thread.jni_env = jni::create_env(thread, jni::java_vm());
    make_thread_object(thread, name, group, daemon);
    jdk::join_thread_group(thread, group);
    if (AgentHook* const agents = agent_hook) agents->thread_started(thread);
    return &thread;
  } catch (...) {
    if (thread.object != nullptr) jdk::mark_ended(thread.object, jdk::ThreadStatus::Terminated);
    release(thread);
    Thread::set_current(nullptr);
    return nullptr;
  }
}

void detach_current_thread(Thread& thread) {
  jdk::finish_thread(thread);
  if (AgentHook* const agents = agent_hook) agents->thread_ending(thread);
  while (!try_to_announce_end(thread)) {
    const SafeRegion region(thread);
    std::this_thread::yield();
  }
  release(thread);
  Thread::set_current(nullptr);
}

ThreadCounts thread_counts() {
  const std::scoped_lock lock(mutex);
  return counts;
}

void reset_peak_thread_count() {
  const std::scoped_lock lock(mutex);
  counts.peak = counts.live;
}

void wait_until_last_non_daemon(Thread& thread) {
  const size_t self = thread.is_daemon ? 0 : 1;
  const SafeRegion region(thread);
  std::unique_lock lock(mutex);
  thread_ended.wait(lock, [&] { return counts.live - counts.daemons <= self; });
}

}  // namespace craton::vm
