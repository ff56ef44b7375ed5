#include "vm/threads/registry.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <fstream>
#include <memory>
#include <mutex>
#include <utility>

#include "support/floating_point.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/alignment.hpp"
#include "vm/runtime/java_stack.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/continuation.hpp"
#include "vm/threads/parker.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

constexpr size_t kSmallestStack = size_t{128} << 10;
constexpr size_t kLargestStack = size_t{1} << 30;

struct Registry {
  std::mutex mutex;
  std::vector<Thread*> attached;
  std::vector<Thread*> spare;
  size_t platform_records = 0;
  std::vector<Thread*> by_id = {nullptr};
  uint64_t bytes_allocated_by_ended = 0;
};
Registry& registry = *new Registry;

void assign_id(Thread& record) {
  constexpr size_t kMostIds = size_t{1} << 24;
  if (registry.by_id.size() == kMostIds) throw std::bad_alloc();
  registry.by_id.push_back(&record);
  registry.by_id[record.id] = nullptr;
  record.id = registry.by_id.size() - 1;
}

// Leaves room in both lists for every record, so that a thread needs no memory to end.
void add_spare_record() {
  registry.attached.reserve(std::bit_ceil(registry.platform_records + 1));
  registry.spare.reserve(std::bit_ceil(registry.platform_records + 1));
  auto fresh = std::make_unique<Thread>();
  auto parker = std::make_unique<Parker>();
  assign_id(*fresh);
  fresh->parker = parker.release();
  ++registry.platform_records;
  leave_java(*fresh);
  registry.spare.push_back(fresh.release());
}

// A host may block every signal in its threads, and a fault that is blocked kills the process.
void accept_page_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGBUS);
  if (options().smallest_protected_array != 0) sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

}  // namespace

size_t effective_stack_size(size_t requested) {
  return align_up(std::clamp(requested != 0 ? requested : options().stack_size, kSmallestStack, kLargestStack), 4096);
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
  set_empty_java_stack(*thread, {static_cast<Slot*>(stack), bytes / sizeof(Slot)});
  registry.attached.push_back(thread);
  return thread;
}

bool give_id(Thread& record) try {
  const std::scoped_lock lock(registry.mutex);
  assign_id(record);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

Thread* thread_with_id(uint32_t id) {
  const std::scoped_lock lock(registry.mutex);
  return registry.by_id[id];
}

void set_native_stack(Thread& thread, std::span<const std::byte> memory) {
  thread.native_stack_top = memory.data() + memory.size();
  thread.native_stack_limit = memory.data() + std::min(kNativeStackReserve, memory.size() / 3);
  reset_compiled_limit(thread);
}

void make_current(Thread& thread) {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);

  accept_page_faults();
  kJavaFloatingPoint.apply();
  Thread::set_current(&thread);
  enter_java(thread);
  set_native_stack(thread, {static_cast<std::byte*>(lowest), size});
  thread.os_thread = pthread_self();
}

void unregister_thread(Thread& thread) {
  if (thread.agent_state != nullptr) agent_hook.load()->forget_thread(thread);
  munmap(thread.java_stack,
         reinterpret_cast<std::byte*>(thread.frames_end) - reinterpret_cast<std::byte*>(thread.java_stack));
  const std::scoped_lock lock(registry.mutex);
  thread.jni_env = nullptr;
  thread.object = thread.current_object = thread.exception = thread.scoped_value_cache = nullptr;
  registry.bytes_allocated_by_ended += std::exchange(thread.buffer, {}).allocated_bytes();
  thread.os_thread = 0;
  thread.times_blocked = thread.times_waited = 0;
  leave_java(thread);
  std::erase(registry.attached, &thread);
  registry.spare.push_back(&thread);
}

std::vector<Thread*> attached_threads() {
  const std::scoped_lock lock(registry.mutex);
  std::vector<Thread*> threads = registry.attached;
  for (size_t i = 0; i < threads.size(); ++i) {
    if (Continuation* const mounted = threads[i]->mounted) threads.push_back(mounted);
  }
  return threads;
}

const Thread& innermost(const Thread& thread) {
  const Thread* running = &thread;
  while (const Continuation* const mounted = running->mounted) running = mounted;
  return *running;
}

uint64_t bytes_allocated_by_all_threads() {
  const std::scoped_lock lock(registry.mutex);
  uint64_t bytes = registry.bytes_allocated_by_ended;
  for (const Thread* thread : registry.attached) bytes += innermost(*thread).buffer.allocated_bytes();
  return bytes;
}

}  // namespace craton::vm
