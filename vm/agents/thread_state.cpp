#include "vm/agents/thread_state.hpp"

#include "vm/threads/continuation.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm::agents {

ThreadState::OfEnvironment& state_of(Thread& thread, const Environment& env) {
  if (thread.agent_state == nullptr) thread.agent_state = new ThreadState;
  return thread.agent_state.load()->parts[&env];
}

void update_probes(Thread& thread) {
  uint16_t kinds = kBreakpoint | (thread.is_suspended ? kAnyBytecode : 0);
  for (const Environment* env = first_environment(); env != nullptr; env = env->next) {
    const ThreadState::OfEnvironment& state = state_of(thread, *env);
    const auto wants = [&](int event) { return ((env->enabled | state.enabled) & bit_of(event)) != 0; };
    if (wants(JVMTI_EVENT_SINGLE_STEP)) kinds |= kAnyBytecode;
    if (wants(JVMTI_EVENT_METHOD_ENTRY)) kinds |= kMethodEntry;
    if (wants(JVMTI_EVENT_METHOD_EXIT) || !state.watched_frames.empty()) kinds |= kMethodExit;
    if (wants(JVMTI_EVENT_FIELD_ACCESS) || wants(JVMTI_EVENT_FIELD_MODIFICATION)) kinds |= kFieldAccess;
  }
  thread.wanted_probes = kinds;
}

std::vector<Thread*> all_threads() {
  std::vector<Thread*> threads = attached_threads();
  for_each_parked_continuation([&](Continuation& parked) { threads.push_back(&parked); });
  return threads;
}

}  // namespace craton::vm::agents
