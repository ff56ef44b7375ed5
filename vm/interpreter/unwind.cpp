#include "vm/heap/dead_stack.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/interpreter/profile.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/sync/monitor.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

// An error on the way, in loading a handler's class or in unlocking, replaces the exception.
template <typename Step>
void replacing_on_error(Thread& thread, Object*& exception, Step step) {
  try {
    step();
  } catch (const JavaThrow&) {
    exception = take_exception(thread);
  } catch (const std::bad_alloc& error) {
    raise_in_java(thread, error);
    exception = take_exception(thread);
  }
}

[[gnu::no_sanitize("thread")]] void record_catch(Translation::Handler& handler, uint32_t bci) {
  count_up(handler.times_reached, kMaxBranchCount);
  handler.reached_from |= uint64_t{1} << bci % 64;
}

const Insn* find_handler(Thread& thread, const Frame& frame, Object*& exception) {
  Method& method = *frame.method;
  const std::vector<classfile::ExceptionHandler>& handlers = method.info->code->handlers;
  const uint16_t bci = origin_of(frame).bci;
  for (size_t i = 0; i < handlers.size(); ++i) {
    if (bci < handlers[i].start || bci >= handlers[i].end) continue;
    bool matches = handlers[i].catch_type == 0;
    replacing_on_error(thread, exception, [&] {
      matches = matches || is_instance(exception, resolve_class(thread, *method.edition, handlers[i].catch_type));
    });
    if (!matches) continue;
    Translation& translation = *method.translation;
    record_catch(translation.handlers[i], bci);
    return &translation.code[translation.handlers[i].start];
  }
  return nullptr;
}

// An operand's slot is written late or never, so it may show the collector what a frame that has ended left there.
void clear_dead_slots(Frame& top) {
  constexpr ptrdiff_t kSlots = 2048;
  Slot* const first = top.slots + top.method->local_slots;
  std::fill_n(first, std::min(kSlots, reinterpret_cast<Slot*>(&top) - first), Slot{});
}

}  // namespace

bool unwind(Thread& thread) {
  poll_safepoint(thread);  // A handler can close a cycle that has no backward jump.
  Object* exception = take_exception(thread);
  if (debugger_hook != nullptr && thread.frame->method != nullptr) debugger_hook->thrown(thread, exception);
  for (; thread.frame->method != nullptr; ++thread.frame) {
    Frame& frame = *thread.frame;
    if (const Insn* handler = find_handler(thread, frame, exception)) {
      if (heap_is_exhausted.load(std::memory_order_relaxed)) clear_dead_slots(frame);
      frame.slots[frame.method->local_slots] = Slot::of(exception);
      frame.ip = handler;
      if (debugger_hook != nullptr) debugger_hook->caught(thread, exception);
      return true;
    }
    if (debugger_hook != nullptr) debugger_hook->leaving(thread, nullptr);
    if (frame.method->is(classfile::kSynchronized) && frame.locked != nullptr) {
      replacing_on_error(thread, exception, [&] { monitor_exit(thread, frame.locked); });
    }
  }
  thread.exception = exception;
  return false;
}

}  // namespace craton::vm
