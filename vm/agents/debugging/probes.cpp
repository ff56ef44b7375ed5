// Breakpoints, steps, watched fields, and the events of calls and exceptions.
#include "classfile/bytecode.hpp"
#include "vm/agents/events.hpp"
#include "vm/agents/thread_state.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::vm::agents {
namespace {

using classfile::Opcode;
using Location = std::pair<const Method*, uint32_t>;

// Under `mutex`. Code that cannot be reached has no probe.
[[gnu::no_sanitize("thread")]] void update_probe_at(Location place) {
  bool is_set = false;
  for (const Environment* env = first_environment(); env != nullptr; env = env->next)
    is_set |= env->breakpoints.contains(place);
  Translation& translation = *place.first->translation;
  for (size_t i = 0; i < translation.code.size(); ++i) {
    Insn& insn = translation.code[i];
    if (insn.op != Op::Probe || (insn.a & kAnyBytecode) == 0 || translation.origins[i].bci != place.second) continue;
    insn.a = is_set ? insn.a | kBreakpoint : insn.a & ~kBreakpoint;
  }
}

template <bool kIsSet>
void change_breakpoint(Call& call, Method& method, jlocation location) {
  require(method.info->code && location >= 0 && location < std::ssize(method.info->code->bytecode),
          JVMTI_ERROR_INVALID_LOCATION);
  translation_of(call.thread, method);
  const Location place(&method, location);
  const std::scoped_lock lock(mutex);
  const bool has_changed = kIsSet ? call.env.breakpoints.insert(place).second : call.env.breakpoints.erase(place) != 0;
  require(has_changed, kIsSet ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND);
  update_probe_at(place);
}

template <bool kIsSet, int kEvent>
void change_watch(Call& call, Class& /*klass*/, Field& field) {
  const std::scoped_lock lock(mutex);
  const std::pair watch(&field, kEvent);
  const bool has_changed = kIsSet ? call.env.watches.insert(watch).second : call.env.watches.erase(watch) != 0;
  require(has_changed, kIsSet ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND);
}

// Null if resolving it throws. The program finds that out in its own time.
template <typename Resolve>
auto* quietly(Thread& thread, const Resolve& resolve) try {
  return &resolve();
} catch (const JavaThrow&) {
  take_exception(thread);
  return static_cast<decltype(&resolve())>(nullptr);
}

// Passes the place of the innermost frame too.
template <typename Callback, typename... More>
void call_back_here(const Call& call, Callback callback, More... more) {
  const Frame& frame = *call.thread.frame;
  call_back_on_thread(call, callback, id_of(*frame.method), jlocation{origin_of(frame).bci}, more...);
}

// The operand that starts so many slots from the top.
const Slot& operand(const Frame& frame, int slots) { return frame.slots[live_slots(frame) - slots]; }

void report_field_access(Thread& thread) {
  const Frame& frame = *thread.frame;
  const classfile::Instruction at = classfile::decode(frame.method->info->code->bytecode, origin_of(frame).bci);
  Field* const field =
      quietly(thread, [&]() -> Field& { return resolve_field(thread, *frame.method->edition, at.index); });
  if (field == nullptr) return;
  const bool writes = at.opcode == Opcode::Putfield || at.opcode == Opcode::Putstatic;
  const bool has_receiver = at.opcode == Opcode::Getfield || at.opcode == Opcode::Putfield;
  const int width = writes ? classfile::slot_count(field->type) : 0;
  Object* const object = has_receiver ? operand(frame, width + 1).as<Object*>() : nullptr;
  if (field->is_static() != (object == nullptr)) return;
  const int event = writes ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS;
  post<void*>(thread, event, [&](const Call& call, void* callback) {
    if (const std::scoped_lock lock(mutex); !call.env.watches.contains({field, event})) return;
    const auto send = [&](auto typed, auto... more) {
      call_back_here(call, typed, call.local(*field->holder), call.local(object), jni::id_of(*field), more...);
    };
    if (!writes) return send(reinterpret_cast<jvmtiEventFieldAccess>(callback));
    send(reinterpret_cast<jvmtiEventFieldModification>(callback),
         field->descriptor[0] == '[' ? 'L' : field->descriptor[0],
         jni::to_jvalue(thread, field->type, operand(frame, width)));
  });
}

// The handler that will take it, as far as the stack now shows.
std::pair<jmethodID, jlocation> find_catcher(Thread& thread, Object* exception) {
  StackWalk walk(thread);
  while (const std::optional<StackEntry> entry = walk.next()) {
    if (walk.frame().ip == nullptr) continue;
    for (const classfile::ExceptionHandler& handler : entry->method->info->code->handlers) {
      if (entry->bci < handler.start || entry->bci >= handler.end) continue;
      const auto resolve = [&]() -> Class& {
        return resolve_class(thread, *entry->method->edition, handler.catch_type);
      };
      const Class* const caught = handler.catch_type != 0 ? quietly(thread, resolve) : &exception->klass();
      if (caught != nullptr && is_instance(exception, *caught)) return {id_of(*entry->method), handler.handler};
    }
  }
  return {nullptr, 0};
}

// The environments that watch the innermost frame, which is ending.
std::vector<const Environment*> take_watchers(Thread& thread) {
  std::vector<const Environment*> watchers;
  const std::scoped_lock lock(mutex);
  for (const Environment* env = first_environment(); env != nullptr; env = env->next) {
    if (state_of(thread, *env).watched_frames.erase(depth_of(thread, thread.frame)) != 0) watchers.push_back(env);
  }
  if (!watchers.empty()) update_probes(thread);
  return watchers;
}

}  // namespace

void report_probe(Thread& thread, uint16_t kinds) {
  stop_if_suspended(thread);
  if ((kinds & kMethodEntry) != 0) return report_entry(thread);
  const Frame& frame = *thread.frame;
  post<jvmtiEventSingleStep>(thread, JVMTI_EVENT_SINGLE_STEP,
                             [](const Call& call, auto callback) { call_back_here(call, callback); });
  if ((kinds & kBreakpoint) != 0) {
    post<jvmtiEventBreakpoint>(thread, JVMTI_EVENT_BREAKPOINT, [&](const Call& call, auto callback) {
      if (const std::scoped_lock lock(mutex); !call.env.breakpoints.contains({frame.method, origin_of(frame).bci}))
        return;
      call_back_here(call, callback);
    });
  }
  if ((kinds & thread.wanted_probes & kFieldAccess) != 0) report_field_access(thread);
  if ((kinds & kMethodExit) != 0) report_exit(thread, &operand(frame, classfile::slot_count(frame.method->result)));
}

void report_entry(Thread& thread) {
  post<jvmtiEventMethodEntry>(thread, JVMTI_EVENT_METHOD_ENTRY, [&](const Call& call, auto callback) {
    call_back_on_thread(call, callback, id_of(*thread.frame->method));
  });
}

void report_exit(Thread& thread, const Slot* result) {
  const Method& method = *thread.frame->method;
  const Slot value = result != nullptr && method.result != Type::Void ? *result : Slot{};
  stop_if_suspended(thread);
  if ((thread.wanted_probes & kMethodExit) == 0) return;
  post<jvmtiEventMethodExit>(thread, JVMTI_EVENT_METHOD_EXIT, [&](const Call& call, auto callback) {
    call_back_on_thread(call, callback, id_of(method), result == nullptr, jni::to_jvalue(thread, method.result, value));
  });
  const std::vector<const Environment*> watchers = take_watchers(thread);
  post<jvmtiEventFramePop>(thread, JVMTI_EVENT_FRAME_POP, [&](const Call& call, auto callback) {
    if (std::ranges::count(watchers, &call.env) != 0)
      call_back_on_thread(call, callback, id_of(method), result == nullptr);
  });
  // One may have come to watch it meanwhile, and must not hear of the next frame in its place.
  take_watchers(thread);
}

void report_throw(Thread& thread, Object* exception) {
  post<jvmtiEventException>(thread, JVMTI_EVENT_EXCEPTION, [&](const Call& call, auto callback) {
    const auto [catcher, handler] = find_catcher(thread, exception);
    call_back_here(call, callback, call.local(exception), catcher, handler);
  });
}

void report_catch(Thread& thread, Object* exception) {
  post<jvmtiEventExceptionCatch>(thread, JVMTI_EVENT_EXCEPTION_CATCH, [&](const Call& call, auto callback) {
    call_back_here(call, callback, call.local(exception));
  });
}

void clear_breakpoints(const Class& klass) {
  const std::scoped_lock lock(mutex);
  for (Environment* env = first_environment(); env != nullptr; env = env->next) {
    for (auto next = env->breakpoints.begin(); next != env->breakpoints.end();) {
      const auto each = next++;
      if (each->first->holder == &klass) update_probe_at(env->breakpoints.extract(each).value());
    }
  }
}

void add_probe_functions(FunctionTable& table) {
  table.SetBreakpoint = entry<change_breakpoint<true>>;
  table.ClearBreakpoint = entry<change_breakpoint<false>>;
  table.SetFieldAccessWatch = entry<change_watch<true, JVMTI_EVENT_FIELD_ACCESS>>;
  table.ClearFieldAccessWatch = entry<change_watch<false, JVMTI_EVENT_FIELD_ACCESS>>;
  table.SetFieldModificationWatch = entry<change_watch<true, JVMTI_EVENT_FIELD_MODIFICATION>>;
  table.ClearFieldModificationWatch = entry<change_watch<false, JVMTI_EVENT_FIELD_MODIFICATION>>;
}

}  // namespace craton::vm::agents
