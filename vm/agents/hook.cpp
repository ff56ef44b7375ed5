// Turns what the VM tells into JVMTI's events.
#include "vm/agents/events.hpp"
#include "vm/agents/thread_state.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::agents {
namespace {

void post_about_class(Thread& thread, int event, const Class& klass) {
  post<jvmtiEventClassLoad>(
      thread, event, [&](const Call& call, auto callback) { call_back_on_thread(call, callback, call.local(klass)); });
}

template <typename Callback, typename... More>
void post_about_monitor(Thread& thread, int event, Object* object, More... more) {
  post<Callback>(thread, event, [&](const Call& call, auto callback) {
    call_back_on_thread(call, callback, call.local(object), more...);
  });
}

class Hook final : public AgentHook {
 public:
  bool transform(Thread& thread, Loader& loader, Definition& definition) override {
    return transform_at_load(thread, loader, definition);
  }

  void class_loaded(Thread& thread, Class& klass) override { post_about_class(thread, JVMTI_EVENT_CLASS_LOAD, klass); }

  void class_prepared(Thread& thread, Class& klass) override {
    if (klass.file != nullptr) post_about_class(thread, JVMTI_EVENT_CLASS_PREPARE, klass);
  }

  // The last agent has wrapped it last.
  std::string_view without_prefixes(std::string_view name) override {
    const std::scoped_lock lock(mutex);
    std::vector<std::string_view> prefixes;
    for (const Environment* env = first_environment(); env != nullptr; env = env->next)
      prefixes.insert(prefixes.end(), env->native_prefixes.begin(), env->native_prefixes.end());
    for (; !prefixes.empty(); prefixes.pop_back()) {
      if (name.starts_with(prefixes.back())) name.remove_prefix(prefixes.back().size());
    }
    return name;
  }

  void thread_started(Thread& thread) override {
    if (options().is_debuggable) {
      const std::scoped_lock lock(mutex);
      if (thread.is_continuation) suspend_if_all_are(thread);
      update_probes(thread);
    }
    stop_if_suspended(thread);
    post_about_thread(thread, thread.is_continuation ? kVirtualThreadStart : int{JVMTI_EVENT_THREAD_START});
  }

  void thread_ending(Thread& thread) override {
    post_about_thread(thread, thread.is_continuation ? kVirtualThreadEnd : int{JVMTI_EVENT_THREAD_END});
  }

  void forget_thread(Thread& thread) override {
    const std::scoped_lock lock(mutex);
    delete thread.agent_state.exchange(nullptr);
    thread.wanted_probes = kBreakpoint;
    thread.is_suspended = false;
  }

  void vm_ending(Thread& thread) override {
    if (is_ending_.exchange(true)) return;
    post<jvmtiEventVMDeath>(thread, JVMTI_EVENT_VM_DEATH,
                            [](const Call& call, auto callback) { call_back(call, callback); });
    phase = JVMTI_PHASE_DEAD;
    unload_libraries(thread);
  }

  void collected(bool (*is_dead)(Object*)) override { forget_tags(is_dead); }

  void probe(Thread& thread, uint16_t kinds) override { report_probe(thread, kinds); }
  void entered(Thread& thread) override { report_entry(thread); }
  void leaving(Thread& thread, const Slot* result) override { report_exit(thread, result); }
  void thrown(Thread& thread, Object* exception) override { report_throw(thread, exception); }
  void caught(Thread& thread, Object* exception) override { report_catch(thread, exception); }

  void monitor_contended(Thread& thread, Object* object) override {
    post_about_monitor<jvmtiEventMonitorContendedEnter>(thread, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, object);
  }

  void monitor_entered(Thread& thread, Object* object) override {
    post_about_monitor<jvmtiEventMonitorContendedEntered>(thread, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, object);
  }

  void monitor_waiting(Thread& thread, Object* object, Timeout timeout) override {
    const jlong millis = timeout ? std::chrono::ceil<std::chrono::milliseconds>(*timeout).count() : 0;
    post_about_monitor<jvmtiEventMonitorWait>(thread, JVMTI_EVENT_MONITOR_WAIT, object, millis);
  }

  void monitor_waited(Thread& thread, Object* object, bool has_timed_out) override {
    post_about_monitor<jvmtiEventMonitorWaited>(thread, JVMTI_EVENT_MONITOR_WAITED, object, has_timed_out);
  }

 private:
  std::atomic<bool> is_ending_ = false;
};

}  // namespace

void install_hook() {
  if (agent_hook != nullptr) return;
  agent_hook = new Hook;
  if (options().is_debuggable && phase == JVMTI_PHASE_ONLOAD) debugger_hook = agent_hook;
}

}  // namespace craton::vm::agents
