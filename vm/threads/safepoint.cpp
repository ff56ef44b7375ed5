#include "vm/threads/safepoint.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "support/assert.hpp"
#include "vm/threads/continuation.hpp"
#include "vm/threads/registry.hpp"

// In assembly, because a compiled function may overwrite these registers before it reads them.
asm(R"(
  .pushsection .text
  .globl craton_drop_anchor
  .hidden craton_drop_anchor
  .type craton_drop_anchor, @function
craton_drop_anchor:
  movq %rbx, 0(%rdi)
  movq %rbp, 8(%rdi)
  movq %r12, 16(%rdi)
  movq %r13, 24(%rdi)
  movq %r14, 32(%rdi)
  movq %r15, 40(%rdi)
  leaq 8(%rsp), %rax
  movq %rax, 48(%rdi)
  ret
  .size craton_drop_anchor, . - craton_drop_anchor
  .popsection
)");

namespace craton::vm {

std::atomic<bool> stop_requested = false;

namespace {

constexpr StackAnchor kNoObjects{};

std::mutex stopper_mutex;  // Held for as long as the world is stopped.
std::mutex resume_mutex;
auto& resumed = *new std::condition_variable;

void resume_others() {
  {
    const std::scoped_lock lock(resume_mutex);
    stop_requested = false;
  }
  resumed.notify_all();
  stopper_mutex.unlock();
}

void await_stop(Thread& thread) {
  constexpr int kYields = 100;
  for (int attempt = 0;; ++attempt) {
    thread.stopped_at = thread.anchor;
    if (thread.stopped_at != nullptr) return;
    thread.compiled_limit.store(kStopCompiledCode, std::memory_order_relaxed);
    if (attempt < kYields) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }
}

// A thread publishes its state and then reads the request; the stopper does the reverse. Both are sequentially
// consistent, so at least one sees the other.
void stop_others(const Thread* self) try {
  stop_requested = true;
  const std::vector<Thread*> threads = attached_threads();
  // All are asked before any is awaited, so that they make for their polls together.
  for (Thread* thread : threads) {
    if (thread != self && thread->anchor == nullptr)
      thread->compiled_limit.store(kStopCompiledCode, std::memory_order_relaxed);
  }
  // What is mounted on a thread is settled only once that has stopped.
  for (Thread* thread : threads) {
    if (thread->is_continuation) continue;
    for (; thread != nullptr && thread != self; thread = thread->mounted) await_stop(*thread);
  }
} catch (const std::bad_alloc&) {
  resume_others();
  throw;
}

}  // namespace

void leave_java(Thread& thread, const StackAnchor* anchor) {
  thread.anchor.store(anchor != nullptr ? anchor : &kNoObjects, std::memory_order_release);
}

const StackAnchor* enter_java(Thread& thread) {
  const StackAnchor* anchor = thread.anchor.exchange(nullptr);
  while (stop_requested) {
    thread.anchor = anchor;
    std::unique_lock lock(resume_mutex);
    resumed.wait(lock, [] { return !stop_requested; });
    thread.anchor = nullptr;
  }
  reset_compiled_limit(thread);  // If this undoes a new request, the stopper repeats it.
  return anchor;
}

void wait_at_safepoint(Thread& thread) { const SafeRegion region(thread); }

StoppedWorld::StoppedWorld(Thread& thread) {
  CRATON_ASSERT(thread.anchor == nullptr, "only a thread that runs as Java code may stop the world");
  {
    const SafeRegion region(thread);
    stopper_mutex.lock();
  }
  stop_others(&thread);
}

StoppedWorld::~StoppedWorld() { resume_others(); }

void freeze_world() {
  static std::once_flag once;
  std::call_once(once, [] {
    stopper_mutex.lock();
    stop_others(nullptr);
  });
}

}  // namespace craton::vm
