#pragma once

#include "vm/runtime/class.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::vm {

struct Definition;

// What the VM tells agents. Unless a method says otherwise, it is called as Java code and may run more of that.
class AgentHook {
 public:
  virtual ~AgentHook() = default;

  // It may replace the definition's bytes, and says whether it has. Hidden classes are not shown to it.
  virtual bool transform(Thread& thread, Loader& loader, Definition& definition) = 0;
  virtual void class_loaded(Thread& thread, Class& klass) = 0;
  virtual void class_prepared(Thread& thread, Class& klass) = 0;
  // The name that a native method had before agents wrapped it.
  virtual std::string_view without_prefixes(std::string_view name) = 0;

  // A platform thread, or a virtual one.
  virtual void thread_started(Thread& thread) = 0;
  virtual void thread_ending(Thread& thread) = 0;
  // The record is about to serve another thread. The world may be stopped.
  virtual void forget_thread(Thread& thread) = 0;
  virtual void vm_ending(Thread& thread) = 0;
  // With the world stopped, once the living have been marked.
  virtual void collected(bool (*is_dead)(Object*)) = 0;

  // The rest only if the VM is debuggable. The thread's innermost frame stands at an Op::Probe of these kinds.
  virtual void probe(Thread& thread, uint16_t kinds) = 0;
  // These two are for the innermost frame too, which may also be a native method's. A null result is an exception.
  virtual void entered(Thread& thread) = 0;
  virtual void leaving(Thread& thread, const Slot* result) = 0;
  virtual void thrown(Thread& thread, Object* exception) = 0;
  virtual void caught(Thread& thread, Object* exception) = 0;

  virtual void monitor_contended(Thread& thread, Object* object) = 0;
  virtual void monitor_entered(Thread& thread, Object* object) = 0;
  virtual void monitor_waiting(Thread& thread, Object* object, Timeout timeout) = 0;
  virtual void monitor_waited(Thread& thread, Object* object, bool has_timed_out) = 0;
};

// Null until there is an agent.
[[gnu::visibility("hidden")]] inline constinit std::atomic<AgentHook*> agent_hook = nullptr;
// The same, if the VM is debuggable. It is set before any Java code runs.
[[gnu::visibility("hidden")]] inline constinit AgentHook* debugger_hook = nullptr;

}  // namespace craton::vm
