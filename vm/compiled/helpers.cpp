#include <algorithm>

#include "vm/compiled/abi.hpp"
#include "vm/compiled/catching.hpp"
#include "vm/compiled/exit.hpp"
#include "vm/heap/heap.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/sync/monitor.hpp"

// The first gathers the argument registers and passes them on. Both clear the registers that C++ would save, which are
// dead, and would keep their objects alive for as long as the interpreter runs.
asm(R"(
  .macro craton_clear_registers
  .irp saved, %ebx, %ebp, %r12d, %r13d, %r14d, %r15d
  xorl \saved, \saved
  .endr
  .endm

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
  craton_clear_registers
  call craton_interpret_call
  addq $40, %rsp
  ret
  .size craton_call_interpreter, . - craton_call_interpreter

  .globl craton_deoptimize_with_arguments
  .hidden craton_deoptimize_with_arguments
  .type craton_deoptimize_with_arguments, @function
craton_deoptimize_with_arguments:
  leaq 8(%rsp), %r9
  craton_clear_registers
  jmp craton_deoptimize
  .size craton_deoptimize_with_arguments, . - craton_deoptimize_with_arguments
  .popsection
)");

namespace craton::vm {
namespace {

// Null or false if the step fails.
template <typename Step>
auto attempt(Thread& thread, Step step) noexcept {
  const Outcome outcome = catching(thread, [&] { return Outcome{Slot::of(step()), Outcome::Status::Returned}; });
  thread.exception = nullptr;
  return outcome.value.as<decltype(step())>();
}

template <typename Allocate>
auto attempt_allocation(Thread& thread, Allocate allocate) noexcept {
  const uint32_t before = invalidations;
  auto* const made = attempt(thread, allocate);
  return invalidations == before ? made : nullptr;
}

// Clearing an array takes longer than a loop's polls allow for, so this is one more of them.
template <typename Allocate>
Array* attempt_array(Thread& thread, Allocate allocate) noexcept {
  if (thread.compiled_limit.load(std::memory_order_relaxed) == kStopCompiledCode) return nullptr;
  return attempt_allocation(thread, allocate);
}

// Leaving to let the world stop, or for want of stack, says nothing against the code.
[[gnu::no_sanitize("thread")]] void leave(Thread& thread, CompiledCode& code, uint32_t exit, std::span<Slot> buffer) {
  constexpr uint32_t kTicksForExit = 16;
  const bool is_planned = push_frames(thread, &code.exits[exit], buffer.data());
  // This stack may stay while the interpreter runs, and must not keep alive what the frames drop.
  std::ranges::fill(buffer, Slot{});
  if (code.point.countdown < 0) return options().compiler->notice_countdown(thread, code.point);
  if (is_planned || !code.is_valid || !may_run_compiled(thread)) return;
  code.point.ticks += kTicksForExit - 1;
  tick(thread, code.point);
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

[[gnu::used]] Outcome deoptimize(Thread& thread, const CallRecord* caller, CompiledCode& code, uint32_t exit,
                                 uint32_t words, Slot* buffer) noexcept {
  return catching(thread, [&]() -> Outcome {
    if (caller == nullptr) {
      leave(thread, code, exit, {buffer, words});
      return {{}, thread.exception != nullptr ? Outcome::Status::Threw : Outcome::Status::Deoptimized};
    }
    const EntryFrame entry(thread, caller);
    leave(thread, code, exit, {buffer, words});
    if (thread.exception != nullptr && !unwind(thread)) return {{}, Outcome::Status::Threw};
    return run_until_entry_frame(thread);
  });
}

Object* new_object(Thread& thread, Class& klass) noexcept {
  return attempt_allocation(thread, [&] { return allocate_object(thread, klass); });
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
    const uint32_t before = invalidations;
    monitor_enter_for_bytecode(thread, object);
    if (invalidations == before) return true;
    monitor_exit(thread, object);
    return false;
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
