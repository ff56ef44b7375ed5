#include <algorithm>

#include "support/assert.hpp"
#include "vm/compiled/abi.hpp"
#include "vm/heap/heap.hpp"
#include "vm/heap/spaces.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/sync/frame_monitors.hpp"
#include "vm/sync/monitor.hpp"

// It gathers the argument registers and passes them on.
asm(R"(
  .pushsection .text
  .globl craton_call_interpreter
  .hidden craton_call_interpreter
  .type craton_call_interpreter, @function
craton_call_interpreter:
  subq $40, %rsp
  movq %rdx, 0(%rsp)
  movq %rcx, 8(%rsp)
  movq %r8, 16(%rsp)
  movq %r9, 24(%rsp)
  movq %r10, %rdx
  movq %rsp, %rcx
  leaq 48(%rsp), %r8
  call craton_interpret_call
  addq $40, %rsp
  ret
  .size craton_call_interpreter, . - craton_call_interpreter
  .popsection
)");

namespace craton::vm {
namespace {

// No C++ exception may pass through a compiled frame.
template <typename Run>
Outcome catching(Thread& thread, Run run) noexcept {
  try {
    return run();
  } catch (const JavaThrow&) {
    return {{}, Outcome::Status::Threw};
  } catch (const std::exception& error) {
    raise_in_java(thread, error);
    return {{}, Outcome::Status::Threw};
  }
}

// Null or false if the step fails.
template <typename Step>
auto attempt(Thread& thread, Step step) noexcept {
  const Outcome outcome = catching(thread, [&] { return Outcome{Slot::of(step()), Outcome::Status::Returned}; });
  thread.exception = nullptr;
  return outcome.value.as<decltype(step())>();
}

// Clearing an array takes longer than a loop's polls allow for, so this is one more of them.
template <typename Allocate>
Array* attempt_array(Thread& thread, Allocate allocate) noexcept {
  if (thread.compiled_limit.load(std::memory_order_relaxed) == kStopCompiledCode) return nullptr;
  return attempt(thread, allocate);
}

Slot value_in(const Slot* buffer, const ValueSource& source) {
  return source.kind == ValueSource::Kind::Buffer ? buffer[source.payload] : Slot{source.payload};
}

// The program has allocated these objects already, as far as it can tell, so a full heap is no reason to fail. The
// buffer is on the C++ stack, which keeps them and what they refer to alive until the frames do. They may refer to each
// other, so none is filled before all exist, and none is handed on unless all do.
void make_objects(Thread& thread, const Exit& exit, Slot* buffer) try {
  for (const ObjectImage& image : exit.objects)
    buffer[image.home] = Slot::of(allocate_beyond_limit(thread, *image.klass));
  for (const ObjectImage& image : exit.objects) {
    auto* object = buffer[image.home].as<Object*>();
    for (const auto& [field, source] : image.fields)
      store_value(field->type, field->address(object), value_in(buffer, source));
    for (int32_t locks = value_in(buffer, image.locks).as<int32_t>(); locks > 0; --locks) monitor_enter(thread, object);
  }
} catch (...) {
  for (const ObjectImage& image : exit.objects) buffer[image.home] = {};
  throw;
}

// Leaves the thread's exception set if the innermost frame is to throw. Should the system itself have no memory for the
// objects, the frames get null in their place and throw that error, so that their handlers still release their locks.
// A handler that unlocks null would run for ever, so then the frames are dropped, and their locks released here.
void push_frames(Thread& thread, const Exit& exit, Slot* buffer) {
  CRATON_ASSERT(!exit.frames.empty(), "deoptimisation resumes in at least one frame");
  const auto value_of = [&](const ValueSource& source) { return value_in(buffer, source); };
  Object* exception = exit.kind == Exit::Kind::Throwing ? take_exception(thread) : nullptr;
  const Outcome made = catching(thread, [&] {
    make_objects(thread, exit, buffer);
    return Outcome{};
  });
  if (made.status != Outcome::Status::Threw) thread.exception = exception;

  for (const FrameImage& image : exit.frames) {
    Slot* slots = free_slots(thread);
    std::fill_n(slots, image.method->frame_slots, Slot{});
    std::ranges::transform(image.slots, slots, value_of);
    *--thread.frame = {
        image.method, image.ip, slots, {value_of(image.locked).as<Object*>()}, value_of(image.awaited_loops).bits};
  }
  Frame& top = *thread.frame;
  if (exit.kind == Exit::Kind::AfterResult) top.slots[top.ip->a] = top.slots[top.ip->b];
  if (exit.kind == Exit::Kind::After || exit.kind == Exit::Kind::AfterResult) ++top.ip;

  const auto is_locked = [&](const ObjectImage& image) { return value_of(image.locks).as<int32_t>() != 0; };
  if (made.status != Outcome::Status::Threw || std::ranges::none_of(exit.objects, is_locked)) return;
  for (const Frame* const end = &top + exit.frames.size(); thread.frame != end; ++thread.frame) {
    for_each_monitor(*thread.frame, origin_of(*thread.frame).bci,
                     [&](Object* object) { try_monitor_exit(thread, object); });
  }
}

// Leaving to let the world stop, or for want of stack, says nothing against the code.
void count_against_code(Thread& thread, const Exit& exit) {
  constexpr uint32_t kTicksForExit = 16;
  if (exit.is_planned || !may_run_compiled(thread)) return;
  exit.origin->ticks += kTicksForExit - 1;
  tick(thread, *exit.origin);
}

}  // namespace

extern "C" [[gnu::used]] Outcome craton_interpret_call(Thread& thread, const CallRecord* caller, Method& method,
                                                       const Slot* in_registers, const Slot* on_stack) noexcept {
  constexpr size_t kRegisters = 4;
  return catching(thread, [&] {
    if (method.argument_slots <= kRegisters) return call_into_java(thread, method, in_registers, caller);
    auto* arguments = static_cast<Slot*>(alloca(method.argument_slots * sizeof(Slot)));
    std::copy_n(on_stack, method.argument_slots - kRegisters, std::copy_n(in_registers, kRegisters, arguments));
    return call_into_java(thread, method, arguments, caller);
  });
}

namespace compiled {

Outcome deoptimize(Thread& thread, const CallRecord* caller, const Exit& exit, Slot* buffer) noexcept {
  return catching(thread, [&]() -> Outcome {
    if (caller == nullptr) {
      push_frames(thread, exit, buffer);
      count_against_code(thread, exit);
      return {{}, thread.exception != nullptr ? Outcome::Status::Threw : Outcome::Status::Deoptimized};
    }
    const EntryFrame entry(thread, caller);
    push_frames(thread, exit, buffer);
    // This stack stays while the interpreter runs, and must not keep alive what the frames drop.
    std::fill_n(buffer, exit.words, Slot{});
    count_against_code(thread, exit);
    if (thread.exception != nullptr && !unwind(thread)) return {{}, Outcome::Status::Threw};
    return run_until_entry_frame(thread);
  });
}

Object* new_object(Thread& thread, Class& klass) noexcept {
  return attempt(thread, [&] { return allocate_object(thread, klass); });
}

Array* new_array(Thread& thread, Class& array_class, int32_t length) noexcept {
  return attempt_array(thread, [&] { return allocate_array(thread, array_class, length); });
}

Array* new_multi_array(Thread& thread, Class& array_class, const Slot* lengths, size_t count) noexcept {
  return attempt_array(thread, [&] { return allocate_from_slots(thread, array_class, {lengths, count}); });
}

bool lock(Thread& thread, const CallRecord* calls, Object* object) noexcept {
  const EntryFrame entry(thread, calls);
  return attempt(thread, [&] {
    monitor_enter(thread, object);
    return true;
  });
}

bool unlock(Thread& thread, Object* object) noexcept { return try_monitor_exit(thread, object); }

bool is_subtype(const Class& klass, const Class& other) noexcept { return klass.is_subtype_of(other); }

Offer enter_loop(Thread& thread, const CallRecord* calls, LoopSite& site, Slot* slots) noexcept {
  const EntryFrame entry(thread, calls);
  const Outcome outcome =
      catching(thread, [&] { return Outcome{Slot::of(site.enter(thread, slots, false)), Outcome::Status::Returned}; });
  if (outcome.status == Outcome::Status::Threw) return Offer::Threw;
  return outcome.value.bits != 0 ? Offer::Awaited : Offer::Done;
}

}  // namespace compiled
}  // namespace craton::vm
