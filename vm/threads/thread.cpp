#include "vm/threads/thread.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>
#include <thread>

#include "support/floating_point.hpp"
#include "vm/jdk/boot.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jni/jni.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/monitor.hpp"
#include "vm/threads/parker.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

// An interpreted frame is larger than one that HotSpot has compiled, and a program must recurse as deep here as there.
constexpr size_t kJavaStackFactor = 4;
constexpr size_t kSmallestStack = size_t{128} << 10;
constexpr size_t kLargestStack = size_t{1} << 30;
// Left to the VM and to native methods, below the deepest call into Java.
constexpr size_t kNativeStackReserve = size_t{256} << 10;
// How long a virtual thread that cannot start waits for another thread to end.
constexpr std::chrono::seconds kPatienceForRoom{10};

struct Registry {
  std::mutex mutex;
  std::condition_variable thread_ended;
  std::vector<Thread*> attached;
  std::vector<Thread*> spare;
  uint32_t last_id = 0;
  ThreadCounts counts{};
  std::atomic<uint64_t> ends = 0;  // Of threads that have run.
};
Registry& registry = *new Registry;

thread_local Thread* current_thread = nullptr;

size_t effective_stack_size(size_t requested) {
  return align_up(std::clamp(requested != 0 ? requested : options().stack_size, kSmallestStack, kLargestStack), 4096);
}

// Leaves room in both lists for every record, so that a thread needs no memory to end.
void add_spare_record() {
  registry.attached.reserve(std::bit_ceil(registry.last_id + 1));
  registry.spare.reserve(std::bit_ceil(registry.last_id + 1));
  auto fresh = std::make_unique<Thread>();
  fresh->parker = new Parker;
  fresh->id = ++registry.last_id;
  leave_java(*fresh);
  registry.spare.push_back(fresh.release());
}

// The new thread starts in a safe region. Null if there is no memory for it.
Thread* register_thread(size_t stack_size) {
  const size_t bytes = stack_size * kJavaStackFactor;
  void* stack = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) return nullptr;

  const std::scoped_lock lock(registry.mutex);
  try {
    if (registry.spare.empty()) add_spare_record();
  } catch (const std::bad_alloc&) {
    munmap(stack, bytes);
    return nullptr;
  }
  Thread* thread = registry.spare.back();
  registry.spare.pop_back();
  thread->parker->permit = false;
  thread->java_stack = static_cast<Slot*>(stack);
  const size_t frames = bytes / sizeof(Frame);
  thread->frame = thread->frames_end = static_cast<Frame*>(stack) + frames;
  registry.attached.push_back(thread);
  return thread;
}

// Called as Java code, by the thread itself or by the one that failed to start it.
void unregister_thread(Thread& thread) {
  if (thread.jni_env != nullptr) jni::destroy_env(thread.jni_env);
  munmap(thread.java_stack,
         reinterpret_cast<std::byte*>(thread.frames_end) - reinterpret_cast<std::byte*>(thread.java_stack));
  const std::scoped_lock lock(registry.mutex);
  if (thread.object != nullptr && !jdk::is_virtual(thread.object)) {
    --registry.counts.live;
    registry.counts.daemons -= thread.is_daemon ? 1 : 0;
  }
  thread.jni_env = nullptr;
  thread.object = thread.exception = thread.scoped_value_cache = nullptr;
  thread.buffers = {};
  thread.os_thread = 0;
  thread.times_blocked = thread.times_waited = 0;
  leave_java(thread);
  std::erase(registry.attached, &thread);
  registry.spare.push_back(&thread);
  registry.thread_ended.notify_all();
}

// A host may block every signal in its threads, and a fault that is blocked kills the process.
void accept_page_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGBUS);
  if (options().smallest_protected_array != 0) sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

// Makes the record the calling OS thread's, running as Java code.
void occupy(Thread& thread) {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);

  accept_page_faults();
  kJavaFloatingPoint.apply();
  current_thread = &thread;
  enter_java(thread);
  thread.native_stack_top = static_cast<std::byte*>(lowest) + size;
  thread.native_stack_limit = static_cast<std::byte*>(lowest) + std::min(kNativeStackReserve, size / 3);
  reset_compiled_limit(thread);
  thread.os_thread = pthread_self();
}

void* run_java_thread(void* record) {
  Thread& thread = *static_cast<Thread*>(record);
  try {
    occupy(thread);
    jdk::run_thread(thread);
    detach_current_thread(thread);
  } catch (const std::exception& error) {
    abort_vm(error.what());
  }
  return nullptr;
}

// The parent makes all that needs memory, since only it can report a failure.
bool spawn(Thread& thread, size_t stack_size) {
  try {
    thread.jni_env = jni::create_env(thread);
  } catch (const std::bad_alloc&) {
    return false;
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, 2 * stack_size + 3 * kNativeStackReserve);
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, run_java_thread, &thread);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

// A thread takes three of the mappings that a process may have, and a collection cannot do without a few.
bool has_mappings_for_a_thread() {
  static const size_t most_threads = [] {
    size_t mappings = 65530;
    std::ifstream("/proc/sys/vm/max_map_count") >> mappings;
    return (mappings - mappings / 16) / 3;
  }();
  const std::scoped_lock lock(registry.mutex);
  return registry.attached.size() < most_threads;
}

bool try_to_start(Object* thread_object, size_t stack_size) {
  Thread* child = has_mappings_for_a_thread() ? register_thread(stack_size) : nullptr;
  if (child == nullptr) return false;
  adopt_thread_object(*child, thread_object, jdk::is_daemon(thread_object));
  if (spawn(*child, stack_size)) return true;
  jdk::mark_ended(thread_object, jdk::ThreadStatus::New);
  unregister_thread(*child);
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

bool await_another_end(Thread& thread, uint64_t ends) {
  const SafeRegion region(thread);
  std::unique_lock lock(registry.mutex);
  return registry.thread_ended.wait_for(lock, kPatienceForRoom, [&] { return registry.ends != ends; });
}

}  // namespace

Thread* Thread::current() { return current_thread; }

void adopt_thread_object(Thread& thread, Object* thread_object, bool daemon) {
  jdk::mark_alive(thread_object, thread);
  const std::scoped_lock lock(registry.mutex);
  thread.object = thread_object;
  thread.is_daemon = daemon;
  if (jdk::is_virtual(thread_object)) return;
  ThreadCounts& counts = registry.counts;
  counts.peak = std::max(counts.peak, ++counts.live);
  counts.daemons += daemon ? 1 : 0;
  ++counts.started;
}

void start_thread(Thread& thread, Object* thread_object, size_t stack_size) {
  if (Thread::of(thread_object) != nullptr) throw_new(thread, "java/lang/IllegalThreadStateException");
  // Programs start virtual threads by the hundred thousand, and most end soon. A thread is counted as ended just before
  // its room is free, so a wait in vain is followed by one more try.
  for (bool may_wait = jdk::is_virtual(thread_object);;) {
    const uint64_t ends = registry.ends;
    if (try_to_start(thread_object, effective_stack_size(stack_size))) return;
    if (!may_wait) break;
    may_wait = await_another_end(thread, ends);
  }
  // The heap is not full, so this is no case for -XX:+ExitOnOutOfMemoryError.
  throw_new(thread, "java/lang/OutOfMemoryError",
            "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Thread& attach_bare_thread() {
  Thread* thread = register_thread(effective_stack_size(0));
  if (thread == nullptr) throw std::bad_alloc();
  occupy(*thread);
  thread->jni_env = jni::create_env(*thread);
  return *thread;
}

Thread* attach_current_thread(std::string_view name, Object* group, bool daemon) {
  Thread* const attached = register_thread(effective_stack_size(0));
  if (attached == nullptr) return nullptr;
  Thread& thread = *attached;
  occupy(thread);
  try {
    thread.jni_env = jni::create_env(thread);
    jdk::make_thread_object(thread, name, group, daemon);
    return &thread;
  } catch (...) {
    if (thread.object != nullptr) jdk::mark_ended(thread.object, jdk::ThreadStatus::Terminated);
    unregister_thread(thread);
    current_thread = nullptr;
    return nullptr;
  }
}

void detach_current_thread(Thread& thread) {
  jdk::finish_thread(thread);
  while (!try_to_announce_end(thread)) {
    const SafeRegion region(thread);
    std::this_thread::yield();
  }
  ++registry.ends;
  unregister_thread(thread);
  current_thread = nullptr;
}

std::vector<Thread*> attached_threads() {
  const std::scoped_lock lock(registry.mutex);
  return registry.attached;
}

ThreadCounts thread_counts() {
  const std::scoped_lock lock(registry.mutex);
  return registry.counts;
}

void reset_peak_thread_count() {
  const std::scoped_lock lock(registry.mutex);
  registry.counts.peak = registry.counts.live;
}

void wait_until_last_non_daemon(Thread& thread) {
  const size_t self = thread.is_daemon ? 0 : 1;
  const SafeRegion region(thread);
  std::unique_lock lock(registry.mutex);
  registry.thread_ended.wait(lock, [&] { return registry.counts.live - registry.counts.daemons <= self; });
}

}  // namespace craton::vm
