// Suspending and resuming threads. Each takes effect with the world stopped, so a thread is then at rest.
#include "vm/agents/events.hpp"
#include "vm/agents/thread_state.hpp"

namespace craton::vm::agents {
namespace {

bool are_all_virtual_suspended = false;  // Those that begin later too. Under `mutex`.

// The world is stopped. False if it already was so.
bool change(Thread& thread, bool is_suspended) {
  const std::scoped_lock lock(mutex);
  const bool has_changed = set_suspended(thread, is_suspended);
  update_probes(thread);
  return has_changed;
}

template <bool kSuspends>
void change_list(Call& call, jint count, const jthread& first, jvmtiError& first_result) {
  require(count >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  {
    const StoppedWorld world(call.thread);
    for (jint i = 0; i < count; ++i) {
      (&first_result)[i] = report_failure([&] {
        Thread* const thread = jdk::thread_of(checked_thread(call, jni::object_of((&first)[i])));
        require(thread != nullptr, JVMTI_ERROR_THREAD_NOT_ALIVE);
        require(change(*thread, kSuspends),
                kSuspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED);
      });
    }
  }
  stop_if_suspended(call.thread);
}

template <bool kSuspends>
void change_one(Call& call, jthread thread) {
  jvmtiError result = JVMTI_ERROR_NONE;
  change_list<kSuspends>(call, 1, thread, result);
  require(result == JVMTI_ERROR_NONE, result);
}

template <bool kSuspends>
void change_all_virtual(Call& call, jint count, const jthread* exceptions) {
  require(count >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  {
    const StoppedWorld world(call.thread);
    std::set<const Object*> excepted;
    for (jthread each : std::span(exceptions, count)) excepted.insert(jni::object_of(each));
    for (Thread* thread : all_threads()) {
      Object* const owner = jdk::owner_of(*thread);
      if (owner != nullptr && jdk::is_virtual(owner) && !excepted.contains(owner)) change(*thread, kSuspends);
    }
    const std::scoped_lock lock(mutex);
    are_all_virtual_suspended = kSuspends;
  }
  stop_if_suspended(call.thread);
}

}  // namespace

void suspend_if_all_are(Thread& virtual_thread) {
  if (are_all_virtual_suspended) set_suspended(virtual_thread, true);
}

void add_suspension_functions(FunctionTable& table) {
  using enum FunctionTable::Newer;
  table.SuspendThread = entry<change_one<true>>;
  table.ResumeThread = entry<change_one<false>>;
  table.SuspendThreadList = entry<change_list<true>>;
  table.ResumeThreadList = entry<change_list<false>>;
  table.set(SuspendAllVirtualThreads, entry<change_all_virtual<true>>.taking<jint, const jthread*>());
  table.set(ResumeAllVirtualThreads, entry<change_all_virtual<false>>.taking<jint, const jthread*>());
}

}  // namespace craton::vm::agents
