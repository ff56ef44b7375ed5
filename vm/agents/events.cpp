// Which events an environment gets.
#include "vm/agents/events.hpp"

#include "vm/agents/names.hpp"
#include "vm/agents/thread_state.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::agents {
namespace {

constexpr EventSet set_of(std::initializer_list<int> events) {
  EventSet set = 0;
  for (const int event : events) set |= bit_of(event);
  return set;
}

constexpr EventSet kAlwaysSent =
    set_of({JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_THREAD_START,
            JVMTI_EVENT_THREAD_END, kVirtualThreadStart, kVirtualThreadEnd, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
            JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_GARBAGE_COLLECTION_START,
            JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, JVMTI_EVENT_OBJECT_FREE});
constexpr EventSet kFromProbes = set_of({JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT,
                                         JVMTI_EVENT_FIELD_ACCESS, JVMTI_EVENT_FIELD_MODIFICATION});
constexpr EventSet kSentIfDebuggable =
    kFromProbes | set_of({JVMTI_EVENT_BREAKPOINT, JVMTI_EVENT_FRAME_POP, JVMTI_EVENT_EXCEPTION,
                          JVMTI_EVENT_EXCEPTION_CATCH, JVMTI_EVENT_MONITOR_WAIT, JVMTI_EVENT_MONITOR_WAITED,
                          JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED});

// The structure has a pointer for each event, in their order.
void set_callbacks(Environment& env, const jvmtiEventCallbacks* given, jint bytes) {
  require(bytes >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  const size_t count = given != nullptr ? bytes / sizeof(void*) : 0;
  for (size_t i = 0; i < env.callbacks.size(); ++i)
    env.callbacks[i] = i < count ? reinterpret_cast<void* const*>(given)[i] : nullptr;
}

void set_for_thread(Call& call, Object* target, EventSet event, bool is_enabled) {
  const HeldThread held(call, checked_thread(call, target));
  const std::scoped_lock lock(mutex);
  call.env.ever_for_a_thread |= event;
  EventSet& enabled = state_of(*held, call.env).enabled;
  enabled = is_enabled ? enabled | event : enabled & ~event;
  update_probes(*held);
}

void update_all_probes(Call& call) {
  const StoppedWorld world(call.thread);
  const std::scoped_lock lock(mutex);
  for (Thread* thread : all_threads()) update_probes(*thread);
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): JVMTI's own signature.
jvmtiError set_notification(jvmtiEnv* env, jvmtiEventMode mode, jvmtiEvent type, jthread thread, ...) {
  const int number = type;
  if (number < kFirstEvent || number > kVirtualThreadEnd) return JVMTI_ERROR_INVALID_EVENT_TYPE;
  const EventSet event = bit_of(number);
  const bool is_enabled = mode == JVMTI_ENABLE;
  if (is_enabled && (event & (kAlwaysSent | (options().is_debuggable ? kSentIfDebuggable : 0))) == 0)
    return refuse(name_of_constant("JVMTI_EVENT_", number));
  if (thread != nullptr)
    return enter(env, [&](Call& call) { set_for_thread(call, jni::object_of(thread), event, is_enabled); });
  is_enabled ? Environment::of(env).enabled |= event : Environment::of(env).enabled &= ~event;
  return (event & kFromProbes) != 0 && phase == JVMTI_PHASE_LIVE ? enter(env, update_all_probes) : JVMTI_ERROR_NONE;
}

}  // namespace

void* callback_for(Thread& thread, Environment& env, int event) {
  if (phase != JVMTI_PHASE_LIVE || thread.object == nullptr) return nullptr;
  if ((env.enabled & bit_of(event)) == 0) {
    if ((env.ever_for_a_thread & bit_of(event)) == 0) return nullptr;
    const std::scoped_lock lock(mutex);
    if ((state_of(thread, env).enabled & bit_of(event)) == 0) return nullptr;
  }
  return env.callbacks[event - kFirstEvent];
}

void add_event_functions(FunctionTable& table) {
  table.SetEventCallbacks = entry<set_callbacks>;
  table.SetEventNotificationMode = set_notification;
}

}  // namespace craton::vm::agents
