// JVMTI's functions on threads and their groups.
#include "vm/lifecycle/threads.hpp"

#include "vm/agents/events.hpp"
#include "vm/agents/thread_state.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/threads/registry.hpp"

// They read fields and call no method, which would send events of its own.
namespace craton::vm::agents {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constinit const KnownField<Object*> kContextLoader{kThread, "contextClassLoader"};
constinit const KnownField<bool> kInterrupted{kThread, "interrupted"};
constinit const KnownMethod kInterrupt{kThread, "interrupt"};

constexpr std::string_view kGroup = "java/lang/ThreadGroup";
constinit const KnownField<Object*> kParent{kGroup, "parent"};
constinit const KnownField<Object*> kGroupName{kGroup, "name"};
constinit const KnownField<int32_t> kMaxPriority{kGroup, "maxPriority"};
constinit const KnownField<bool> kGroupIsDaemon{kGroup, "daemon"};
constinit const KnownField<Array*> kSubgroups{kGroup, "groups"};
constinit const KnownField<Array*> kWeakSubgroups{kGroup, "weaks"};  // Since 21.
constinit const KnownField<Object*> kReferent{"java/lang/ref/Reference", "referent"};

void copy_objects(Call& call, const std::vector<Object*>& objects, jint& count, jobject*& result) {
  copy_list(objects, count, result, [&](Object* object) { return call.local(object); });
}

// Those of one group, or of all.
void copy_threads(Call& call, Object* group, jint& count, jthread*& result) {
  const StoppedWorld world(call.thread);
  std::vector<Object*> threads;
  for (const Thread* each : attached_threads()) {
    if (jdk::is_listed(*each) && (group == nullptr || jdk::group_of(each->object) == group))
      threads.push_back(each->object);
  }
  copy_objects(call, threads, count, result);
}

void get_all_threads(Call& call, jint& count, jthread*& result) { copy_threads(call, nullptr, count, result); }

void get_current_thread(Call& call, jthread& result) { result = call.local(jdk::owner_of(call.thread)); }

void get_state(Call& call, Object* target, jint& result) {
  target = checked_thread(call, target);
  const Thread* const record = jdk::thread_of(target);
  result = static_cast<jint>(jdk::status_of(target));
  if ((result & JVMTI_THREAD_STATE_ALIVE) == 0) return;
  if (record != nullptr && record->is_suspended) result |= JVMTI_THREAD_STATE_SUSPENDED;
  if (kInterrupted.get(target)) result |= JVMTI_THREAD_STATE_INTERRUPTED;
}

void get_info(Call& call, Object* target, jvmtiThreadInfo& result) {
  target = checked_thread(call, target);
  result = {copy_text(jdk::name_of_thread(target)), jdk::priority_of(target), jdk::is_daemon(target),
            call.local(jdk::group_of(target)), call.local(kContextLoader.get(target))};
}

void interrupt_thread(Call& call, Object* target) {
  kInterrupt.call_virtual(call.thread, checked_thread(call, target));
}

void run_agent_thread(Call& call, Object* target, jvmtiStartFunction function, const void* argument, jint priority) {
  require(target != nullptr && !jdk::is_virtual(checked_thread(call, target)), JVMTI_ERROR_INVALID_THREAD);
  require(function != nullptr, JVMTI_ERROR_NULL_POINTER);
  jdk::make_daemon(target);
  jdk::set_priority(target, priority);
  start_thread(call.thread, target, 0, [&env = call.env, function, argument](Thread& thread) {
    call_back(Call{env, thread}, function, const_cast<void*>(argument));
  });
}

void set_storage(Call& call, Object* target, const void* data) {
  const HeldThread held(call, target);
  const std::scoped_lock lock(mutex);
  state_of(*held, call.env).storage = data;
}

void get_storage(Call& call, Object* target, void*& result) {
  const HeldThread held(call, target);
  const std::scoped_lock lock(mutex);
  result = const_cast<void*>(state_of(*held, call.env).storage);
}

void get_top_groups(Call& call, jint& count, jthreadGroup*& result) {
  copy_objects(call, {jdk::system_thread_group()}, count, result);
}

void check_group(Object* group) { require(is_instance(group, *kParent->holder), JVMTI_ERROR_INVALID_THREAD_GROUP); }

void get_group_info(Call& call, Object* group, jvmtiThreadGroupInfo& result) {
  check_group(group);
  Object* const name = kGroupName.get(group);
  result = {call.local(kParent.get(group)), copy_text(name != nullptr ? to_modified_utf8(name) : ""),
            kMaxPriority.get(group), kGroupIsDaemon.get(group)};
}

std::span<Object* const> elements_of(Array* array) {
  return array != nullptr ? array->elements<Object*>() : std::span<Object* const>();
}

void get_children(Call& call, Object* group, jint& thread_count, jthread*& threads, jint& group_count,
                  jthreadGroup*& groups) {
  check_group(group);
  copy_threads(call, group, thread_count, threads);
  find_now(kReferent);
  std::vector<Object*> children;
  for (Object* const& child : elements_of(kSubgroups.get(group))) children.push_back(load_shared(child));
  for (Object* const& place : elements_of(jdk::since(21) ? kWeakSubgroups.get(group) : nullptr)) {
    if (Object* const weak = load_shared(place)) children.push_back(kReferent.get(weak));
  }
  std::erase(children, nullptr);
  copy_objects(call, children, group_count, groups);
}

}  // namespace

void add_thread_functions(FunctionTable& table) {
  table.GetAllThreads = entry<get_all_threads>;
  table.GetCurrentThread = entry<get_current_thread>;
  table.GetThreadState = entry<get_state>;
  table.GetThreadInfo = entry<get_info>;
  table.InterruptThread = entry<interrupt_thread>;
  table.RunAgentThread = entry<run_agent_thread>;
  table.SetThreadLocalStorage = entry<set_storage>;
  table.GetThreadLocalStorage = entry<get_storage>;
  table.GetTopThreadGroups = entry<get_top_groups>;
  table.GetThreadGroupInfo = entry<get_group_info>;
  table.GetThreadGroupChildren = entry<get_children>;
}

}  // namespace craton::vm::agents
