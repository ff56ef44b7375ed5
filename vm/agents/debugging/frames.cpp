// JVMTI's functions on a thread's frames: where they stand, their locals and their monitors.
#include "vm/agents/entry.hpp"
#include "vm/agents/thread_state.hpp"
#include "vm/gc/reference_locals.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/natives/management/locks.hpp"
#include "vm/natives/stacks/stack_traces.hpp"
#include "vm/runtime/java_stack.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::agents {
namespace {

jvmtiFrameInfo describe(StackEntry entry) {
  return {id_of(*entry.method), entry.method->is(classfile::kNative) ? -1 : jlocation{entry.bci}};
}

std::pair<StackEntry, const Frame*> activation_at(const Thread& thread, jint depth) {
  require(depth >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  StackWalk walk(thread);
  while (const std::optional<StackEntry> entry = walk.next()) {
    if (depth-- == 0) return {*entry, &walk.frame()};
  }
  fail(JVMTI_ERROR_NO_MORE_FRAMES);
}

void get_frame_count(Call& call, Object* target, jint& result) {
  const HeldThread held(call, target);
  StackWalk walk(*held);
  for (result = 0; walk.next();) ++result;
}

void get_frame_location(Call& call, Object* target, jint depth, jmethodID& method, jlocation& location) {
  const HeldThread held(call, target);
  const jvmtiFrameInfo info = describe(activation_at(*held, depth).first);
  method = info.method;
  location = info.location;
}

// A negative start counts from the outermost frame.
void get_stack_trace(Call& call, Object* target, jint start, jint most, jvmtiFrameInfo& first, jint& count) {
  const HeldThread held(call, target);
  const std::vector<StackEntry> stack = jdk::stack_of(*held);
  const ptrdiff_t skipped = start >= 0 ? start : std::ssize(stack) + start;
  require(most >= 0 && skipped >= 0 && (skipped == 0 || skipped < std::ssize(stack)), JVMTI_ERROR_ILLEGAL_ARGUMENT);
  count = static_cast<jint>(std::min<ptrdiff_t>(most, std::ssize(stack) - skipped));
  std::ranges::transform(std::span(stack).subspan(skipped, count), &first, describe);
}

// The rest is for a debuggable VM, where every activation has a frame.

const Frame& bytecode_frame_at(const Thread& thread, jint depth) {
  const Frame& frame = *activation_at(thread, depth).second;
  require(frame.ip != nullptr, JVMTI_ERROR_OPAQUE_FRAME);
  return frame;
}

// To take a number for a reference, or the reverse, would corrupt the heap.
template <typename T, typename Use>
void with_local(Call& call, Object* target, jint depth, jint slot, const Use& use) {
  target = checked_thread(call, target);
  const StoppedWorld world(call.thread);
  const Thread* const thread = jdk::thread_of(target);
  require(thread != nullptr, JVMTI_ERROR_THREAD_NOT_ALIVE);
  const Frame& frame = bytecode_frame_at(*thread, depth);
  require(slot >= 0 && slot + kSlotsOf<T> <= frame.method->local_slots, JVMTI_ERROR_INVALID_SLOT);
  const std::vector<bool>* const references = reference_locals(frame);
  require(references != nullptr ? (*references)[slot] == std::is_pointer_v<T> : !std::is_pointer_v<T>,
          JVMTI_ERROR_TYPE_MISMATCH);
  use(frame.slots[slot]);
}

template <typename T>
void get_local(Call& call, Object* target, jint depth, jint slot, T& result) {
  with_local<T>(call, target, depth, slot, [&](Slot local) { result = local.as<T>(); });
}

void get_local_object(Call& call, Object* target, jint depth, jint slot, jobject& result) {
  with_local<Object*>(call, target, depth, slot, [&](Slot local) { result = call.local(local.as<Object*>()); });
}

template <typename T>
void set_local(Call& call, Object* target, jint depth, jint slot, T value) {
  with_local<T>(call, target, depth, slot, [&](Slot& local) { local = Slot::of(value); });
}

void get_receiver(Call& call, Object* target, jint depth, jobject& result) {
  {
    const HeldThread held(call, target);
    const Frame& frame = *activation_at(*held, depth).second;
    require(!frame.method->is_static(), JVMTI_ERROR_INVALID_SLOT);
    result = frame.ip == nullptr ? call.local(frame.slots[0].as<Object*>()) : nullptr;
  }
  if (result == nullptr) get_local_object(call, target, depth, 0, result);
}

void watch_frame(Call& call, Object* target, jint depth) {
  const HeldThread held(call, target);
  const Frame& frame = *activation_at(*held, depth).second;
  require(!frame.method->is(classfile::kNative), JVMTI_ERROR_OPAQUE_FRAME);
  const std::scoped_lock lock(mutex);
  const bool is_new = state_of(*held, call.env).watched_frames.insert(depth_of(*held, &frame)).second;
  update_probes(*held);
  require(is_new, JVMTI_ERROR_DUPLICATE);
}

void unwatch_frames(Call& call, Object* target) {
  const HeldThread held(call, target);
  const std::scoped_lock lock(mutex);
  state_of(*held, call.env).watched_frames.clear();
  update_probes(*held);
}

// Each once, with the innermost frame that has entered it.
template <typename T, typename Convert>
void copy_monitors(Call& call, Object* target, jint& count, T*& result, Convert convert) {
  const HeldThread held(call, target);
  std::vector<jdk::management::HeldMonitor> monitors = jdk::management::held_monitors(*held, SIZE_MAX);
  std::set<Object*> seen;
  std::erase_if(monitors, [&](const auto& each) { return !seen.insert(each.object).second; });
  copy_list(monitors, count, result, convert);
}

void get_monitors(Call& call, Object* target, jint& count, jobject*& result) {
  copy_monitors(call, target, count, result, [&](auto held) { return call.local(held.object); });
}

void get_monitors_with_depths(Call& call, Object* target, jint& count, jvmtiMonitorStackDepthInfo*& result) {
  copy_monitors(call, target, count, result,
                [&](auto held) { return jvmtiMonitorStackDepthInfo{call.local(held.object), held.depth}; });
}

void get_contended_monitor(Call& call, Object* target, jobject& result) {
  const HeldThread held(call, target);
  result = call.local(held->blocked_on);
}

}  // namespace

void add_frame_functions(FunctionTable& table) {
  table.GetFrameCount = entry<get_frame_count>;
  table.GetFrameLocation = entry<get_frame_location>;
  table.GetStackTrace = entry<get_stack_trace>;
  if (!options().is_debuggable) return;
  table.GetLocalInt = entry<get_local<jint>>;
  table.GetLocalLong = entry<get_local<jlong>>;
  table.GetLocalFloat = entry<get_local<jfloat>>;
  table.GetLocalDouble = entry<get_local<jdouble>>;
  table.GetLocalObject = entry<get_local_object>;
  table.GetLocalInstance = entry<get_receiver>;
  table.SetLocalInt = entry<set_local<jint>>;
  table.SetLocalLong = entry<set_local<jlong>>;
  table.SetLocalFloat = entry<set_local<jfloat>>;
  table.SetLocalDouble = entry<set_local<jdouble>>;
  table.SetLocalObject = entry<set_local<Object*>>;
  table.NotifyFramePop = entry<watch_frame>;
  table.set(FunctionTable::Newer::ClearAllFramePops, entry<unwatch_frames>.taking<jthread>());
  table.GetOwnedMonitorInfo = entry<get_monitors>;
  table.GetOwnedMonitorStackDepthInfo = entry<get_monitors_with_depths>;
  table.GetCurrentContendedMonitor = entry<get_contended_monitor>;
}

}  // namespace craton::vm::agents
