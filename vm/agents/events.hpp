#pragma once

#include "vm/agents/entry.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jni/env.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/threads/suspension.hpp"

// Sending events, and what each topic does for the AgentHook. All of it runs as Java code.
namespace craton::vm::agents {

// Null unless the event is enabled, for all threads or for this one, and has a callback.
void* callback_for(Thread& thread, Environment& env, int event);

// Calls `send(call, callback)` for each environment that wants the event. The local references that it makes end with
// it.
template <typename Callback, typename Send>
void post(Thread& thread, int event, const Send& send) {
  for (Environment* env = first_environment(); env != nullptr; env = env->next) {
    void* const callback = callback_for(thread, *env, event);
    if (callback == nullptr) continue;
    const jni::LocalReferences::CallFrame frame(thread.jni_env->locals);
    send(Call{*env, thread}, reinterpret_cast<Callback>(callback));
  }
}

inline void stop_if_suspended(Thread& thread) {
  while (thread.is_suspended) {
    const SafeRegion region(thread);
    await_resumption(thread);
  }
}

// Passes the two environments, and then the arguments.
template <typename Callback, typename... Arguments>
void call_back(const Call& call, Callback callback, Arguments... arguments) {
  {
    const SafeRegion region(call.thread);
    callback(&call.env, call.thread.jni_env, arguments...);
  }
  call.thread.exception = nullptr;
  stop_if_suspended(call.thread);
}

// Most callbacks take the thread next.
template <typename Callback, typename... Arguments>
void call_back_on_thread(const Call& call, Callback callback, Arguments... arguments) {
  call_back(call, callback, call.local(jdk::owner_of(call.thread)), arguments...);
}

inline void post_about_thread(Thread& thread, int event) {
  post<jvmtiEventThreadStart>(thread, event,
                              [](const Call& call, auto callback) { call_back_on_thread(call, callback); });
}

// hook.cpp. With the first environment.
void install_hook();
// agents.cpp
void unload_libraries(Thread& thread);
// objects.cpp
void forget_tags(bool (*is_dead)(Object*));
// debugging/probes.cpp
void report_probe(Thread& thread, uint16_t kinds);
void report_entry(Thread& thread);
void report_exit(Thread& thread, const Slot* result);
void report_throw(Thread& thread, Object* exception);
void report_catch(Thread& thread, Object* exception);
void clear_breakpoints(const Class& klass);
// debugging/suspension.cpp
void suspend_if_all_are(Thread& virtual_thread);
// transformation.cpp
bool transform_at_load(Thread& thread, Loader& loader, Definition& definition);

}  // namespace craton::vm::agents
