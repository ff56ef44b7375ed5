// JVMTI's functions on objects, and the tags that agents give them. Objects never move, so a tag is found by address.
#include <condition_variable>

#include "support/service_thread.hpp"
#include "vm/agents/events.hpp"
#include "vm/gc/collector.hpp"
#include "vm/heap/heap.hpp"
#include "vm/lifecycle/threads.hpp"

namespace craton::vm::agents {
namespace {

// Under `mutex`.
auto& freed_tags = *new std::vector<std::pair<Environment*, jlong>>;
auto& tags_were_freed = *new std::condition_variable;

// It needs no thread, nor the lock.
template <typename Callback, typename... Arguments>
void send(Environment& env, int event, Arguments... arguments) {
  void* const callback = env.callbacks[event - kFirstEvent];
  if (phase == JVMTI_PHASE_LIVE && (env.enabled & bit_of(event)) != 0 && callback != nullptr)
    reinterpret_cast<Callback>(callback)(&env, arguments...);
}

// Not in the collection itself, since the JDK's debugger agent goes on to use JNI.
void report_freed_tags() try {
  leave_java(attach_bare_thread());
  for (std::unique_lock lock(mutex);; lock.lock()) {
    tags_were_freed.wait(lock, [] { return !freed_tags.empty(); });
    const auto freed = std::exchange(freed_tags, {});
    lock.unlock();
    for (const auto& [env, tag] : freed) send<jvmtiEventObjectFree>(*env, JVMTI_EVENT_OBJECT_FREE, tag);
  }
} catch (const std::bad_alloc&) {
  return;  // It was never attached.
}

// With no memory or no thread, the event is lost.
void note_freed(Environment& env, jlong tag) try {
  static bool has_reporter = false;
  if (!has_reporter) start_service_thread("cratonvm-tags", report_freed_tags);
  has_reporter = true;
  freed_tags.emplace_back(&env, tag);
  tags_were_freed.notify_one();
} catch (const std::exception&) {
  return;
}

Object* checked(Object* object) {
  require(object != nullptr, JVMTI_ERROR_INVALID_OBJECT);
  return object;
}

void get_size(Call& /*call*/, Object* object, jlong& result) {
  result = static_cast<jlong>(size_in_bytes(checked(object)));
}

void get_hash_code(Call& /*call*/, Object* object, jint& result) { result = identity_hash(checked(object)); }

void get_tag(Call& call, Object* object, jlong& result) {
  const std::scoped_lock lock(mutex);
  const auto found = call.env.tags.find(checked(object));
  result = found != call.env.tags.end() ? found->second : 0;
}

void set_tag(Call& call, Object* object, jlong tag) {
  const std::scoped_lock lock(mutex);
  call.env.tags[checked(object)] = tag;
  if (tag == 0) call.env.tags.erase(object);
}

void get_tagged(Call& call, jint wanted_count, const jlong& wanted, jint& count, jobject** objects, jlong** tags) {
  require(wanted_count >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  using Tagged = std::pair<Object*, jlong>;
  std::vector<Tagged> found;
  const std::scoped_lock lock(mutex);
  std::ranges::copy_if(call.env.tags, std::back_inserter(found), [&](const auto& each) {
    return std::ranges::count(std::span(&wanted, wanted_count), each.second) != 0;
  });
  count = static_cast<jint>(found.size());
  if (objects != nullptr) copy_list(found, count, *objects, [&](Tagged each) { return call.local(each.first); });
  if (tags != nullptr) copy_list(found, count, *tags, &Tagged::second);
}

void collect(Call& call) { collect_garbage(call.thread); }

}  // namespace

void forget_tags(bool (*is_dead)(Object*)) {
  for (Environment* env = first_environment(); env != nullptr; env = env->next) {
    send<jvmtiEventGarbageCollectionStart>(*env, JVMTI_EVENT_GARBAGE_COLLECTION_START);
    std::unique_lock lock(mutex);
    std::erase_if(env->tags, [&](const auto& each) {
      if (!is_dead(each.first)) return false;
      if ((env->enabled & bit_of(JVMTI_EVENT_OBJECT_FREE)) != 0) note_freed(*env, each.second);
      return true;
    });
    lock.unlock();
    send<jvmtiEventGarbageCollectionFinish>(*env, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
  }
}

void add_object_functions(FunctionTable& table) {
  table.GetObjectSize = entry<get_size>;
  table.GetObjectHashCode = entry<get_hash_code>;
  table.GetTag = entry<get_tag>;
  table.SetTag = entry<set_tag>;
  table.GetObjectsWithTags = entry<get_tagged>;
  table.ForceGarbageCollection = entry<collect>;
}

}  // namespace craton::vm::agents
