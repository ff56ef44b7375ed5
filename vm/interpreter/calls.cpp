#include <algorithm>
#include <optional>

#include "vm/faults/lost_pages.hpp"
#include "vm/heap/dead_stack.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/interpreter/translator.hpp"
#include "vm/jni/jni.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/leaves.hpp"
#include "vm/loader/linking.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/options.hpp"
#include "vm/sync/monitor.hpp"

namespace craton::vm {
namespace {

// An entry frame stands at the first of these, as if it were a call whose result goes to slot 0.
constexpr Insn kEntryCode[] = {{.op = Op::InvokeStatic, .constant = {}}, {.op = Op::Exit, .constant = {}}};

class OutsideFrame {
 public:
  OutsideFrame(Thread& thread, Method& method, Slot* arguments) : thread_(thread) {
    *--thread.frame = {&method, nullptr, arguments, {}};
  }
  OutsideFrame(const OutsideFrame&) = delete;
  OutsideFrame& operator=(const OutsideFrame&) = delete;
  ~OutsideFrame() { ++thread_.frame; }

 private:
  Thread& thread_;
};

class Upcall {
 public:
  explicit Upcall(Thread& thread) : thread_(thread) { ++thread.upcalls; }
  Upcall(const Upcall&) = delete;
  Upcall& operator=(const Upcall&) = delete;
  ~Upcall() { --thread_.upcalls; }

 private:
  Thread& thread_;
};

const Translation& translate_once(Thread& thread, Method& method) {
  std::vector<LoopSite*> loops;
  if (options().offload != nullptr && !method.holder->is_jdk) loops = options().offload->loops_of(thread, method);
  std::unique_ptr<Translation> translation = translate(thread, method, loops);
  Translation* winner = nullptr;
  return method.translation.compare_exchange_strong(winner, translation.get()) ? *translation.release() : *winner;
}

Slot run_outside(Thread& thread, Method& method, Slot* arguments) {
  const Builtin builtin = std::atomic_ref(method.builtin).load(std::memory_order_relaxed);
  return builtin != nullptr ? builtin(thread, arguments) : jni::call_native(thread, method, arguments);
}

// A thread that is suspended in a native method keeps that frame.
[[gnu::noinline]] Slot run_outside_for_debugger(Thread& thread, Method& method, Slot* arguments) {
  debugger_hook->entered(thread);
  Object* exception = nullptr;
  try {
    const Slot result = run_outside(thread, method, arguments);
    debugger_hook->leaving(thread, &result);
    return result;
  } catch (const JavaThrow&) {
    exception = take_exception(thread);
  }
  debugger_hook->leaving(thread, nullptr);
  throw_object(thread, exception);
}

[[gnu::noinline]] Method::Kind prepare(Thread& thread, Method& method, const Slot* arguments) {
  if (method.is(classfile::kAbstract)) throw_abstract_method(thread, arguments[0].as<Object*>()->klass(), method);
  link(thread, *method.holder);
  prepare_leaf(thread, method);
  if (const Builtin builtin = find_builtin(method)) {
    std::atomic_ref(method.builtin).store(builtin, std::memory_order_relaxed);
    return Method::Kind::Builtin;
  }
  if (!method.info->code) return Method::Kind::Jni;
  const Insn* const entry = translate_once(thread, method).code.data();
  // The thread may have stopped for a redefinition.
  if (method.replacement == nullptr) method.entry.store(entry, std::memory_order_release);
  return Method::Kind::Bytecode;
}

}  // namespace

Translation& translation_of(Thread& thread, Method& method) {
  link(thread, *method.holder);
  if (method.translation == nullptr) translate_once(thread, method);
  return *method.translation;
}

Method& find_callee(Thread& thread, Method& method, const Slot* arguments) {
  for (Method* callee = &method;;) {
    if (Method* const replacement = callee->replacement.load(std::memory_order_acquire)) callee = replacement;
    switch (callee->kind.load(std::memory_order_acquire)) {
      case Method::Kind::Unprepared: callee->kind = prepare(thread, *callee, arguments); break;
      case Method::Kind::Bytecode:
      case Method::Kind::Builtin:
      case Method::Kind::Jni: return *callee;
      default: callee = &follow_handle(thread, *callee, arguments);
    }
  }
}

Slot call_outside(Thread& thread, Method& method, Slot* arguments) {
  if (!has_room(thread.frame, arguments, method)) throw_stack_overflow(thread);
  const OutsideFrame frame(thread, method, arguments);
  std::optional<MonitorLock> lock;
  if (method.is(classfile::kSynchronized)) {
    lock.emplace(thread, method.is_static() ? method.holder->mirror : arguments[0].as<Object*>());
  }
  throw_if_page_was_lost(thread);
  const Slot result = debugger_hook == nullptr ? run_outside(thread, method, arguments)
                                               : run_outside_for_debugger(thread, method, arguments);
  throw_if_page_was_lost(thread);
  return result;
}

EntryFrame::EntryFrame(Thread& thread, const CallRecord* calls)
    : thread_(thread), outer_depth_(depth_of(thread, thread.frame)) {
  thread.frame[-1] = {.method = nullptr, .ip = kEntryCode, .slots = free_slots(thread), .calls = calls};
  --thread.frame;
}

[[gnu::noinline]] Outcome run_until_entry_frame(Thread& thread) {
  for (;;) {
    clear_dead_stack_if_exhausted();
    try {
      if (!interpret(thread)) break;
      return {thread.frame->slots[0], Outcome::Status::Returned};
    } catch (const JavaThrow&) {  // NOLINT(bugprone-empty-catch): unwinding may run Java, so it waits until below.
    } catch (const std::bad_alloc& error) {
      raise_in_java(thread, error);
    }
    if (!unwind(thread)) break;
  }
  return {{}, Outcome::Status::Threw};
}

// Compiled code calls each native method through here.
[[gnu::flatten]] Outcome call_into_java(Thread& thread, Method& method, const Slot* arguments,
                                        const CallRecord* calls) {
  const EntryFrame entry_frame(thread, calls);
  Slot* slots = thread.frame->slots;
  if (!has_room(thread.frame, slots + 1, method)) throw_stack_overflow(thread);
  check_native_stack(thread);
  Method& callee = find_callee(thread, method, arguments);
  if (!has_room(thread.frame, slots + 1, callee)) throw_stack_overflow(thread);
  for (size_t i = 0; i < callee.argument_slots; ++i) slots[i] = arguments[i];

  const Insn* entry = callee.entry.load(std::memory_order_acquire);
  if (entry == nullptr) return {call_outside(thread, callee, slots), Outcome::Status::Returned};
  thread.frame = push_frame(thread.frame, callee, slots);
  thread.frame->ip = entry;
  return run_until_entry_frame(thread);
}

Slot run_method(Thread& thread, Method& method, std::span<const Slot> arguments) {
  const Upcall upcall(thread);
  const Outcome outcome = call_into_java(thread, method, arguments.data(), nullptr);
  if (outcome.status == Outcome::Status::Threw) throw JavaThrow();
  return outcome.value;
}

}  // namespace craton::vm
