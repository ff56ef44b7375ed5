#include <algorithm>

#include "vm/compiled/abi.hpp"
#include "vm/heap/heap.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/jdk/boot.hpp"
#include "vm/runtime/known.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/threads/monitor.hpp"

// What Method::compiled is until the method has code. It gathers the argument registers and passes them on.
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
Outcome shielded(Run run) noexcept {
  try {
    return run();
  } catch (const JavaThrow&) {
    return {{}, Outcome::Status::Threw};
  } catch (const std::exception& error) {
    abort_vm(error.what());
  }
}

template <typename Allocate>
auto or_null(Thread& thread, Allocate allocate) noexcept {
  const Outcome outcome = shielded([&] { return Outcome{Slot::of(allocate()), Outcome::Status::Returned}; });
  thread.exception = nullptr;
  return outcome.value.as<decltype(allocate())>();
}

class Rebuilder {
 public:
  Rebuilder(Thread& thread, const Exit& exit, const Slot* buffer) : thread_(thread), exit_(exit), buffer_(buffer) {}

  // The buffer is on the C++ stack, which keeps its objects alive until the frames hold them.
  void push_frames() {
    const bool is_throwing = exit_.kind == Exit::Kind::Throwing;
    Object* exception = is_throwing ? take_exception(thread_) : nullptr;
    if (!exit_.objects.empty()) make_objects();
    for (const FrameImage& image : exit_.frames) {
      Slot* slots = free_slots(thread_);
      std::fill_n(slots, image.method->frame_slots, Slot{});
      std::ranges::transform(image.slots, slots, [&](const ValueSource& source) { return value_of(source); });
      *--thread_.frame = {
          image.method, image.ip, slots, {value_of(image.locked).as<Object*>()}, value_of(image.awaited_loops).bits};
    }
    Frame& top = *thread_.frame;
    if (exit_.kind == Exit::Kind::AfterResult) top.slots[top.ip->a] = top.slots[top.ip->b];
    if (exit_.kind == Exit::Kind::After || exit_.kind == Exit::Kind::AfterResult) ++top.ip;
    thread_.exception = exception;
  }

 private:
  void make_objects() {
    objects_ = vm::new_array(thread_, *kObjectClass, static_cast<int32_t>(exit_.objects.size()));
    for (size_t i = 0; i < exit_.objects.size(); ++i) {
      Object* object = allocate_object(thread_, *exit_.objects[i].klass);
      for (const auto& [field, source] : exit_.objects[i].fields) {
        store_value(field->type, field->address(object), value_of(source));
      }
      store_reference(objects_->data<Object*>()[i], object);
    }
  }

  Slot value_of(const ValueSource& source) const {
    if (source.kind == ValueSource::Kind::Object) return Slot::of(objects_->data<Object*>()[source.payload]);
    return source.kind == ValueSource::Kind::Buffer ? buffer_[source.payload] : Slot{source.payload};
  }

  Thread& thread_;
  const Exit& exit_;
  const Slot* buffer_;
  Array* objects_ = nullptr;
};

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
  return shielded([&] {
    if (method.argument_slots <= kRegisters) return call_into_java(thread, method, in_registers, caller);
    auto* arguments = static_cast<Slot*>(alloca(method.argument_slots * sizeof(Slot)));
    std::copy_n(on_stack, method.argument_slots - kRegisters, std::copy_n(in_registers, kRegisters, arguments));
    return call_into_java(thread, method, arguments, caller);
  });
}

namespace compiled {

Outcome deoptimize(Thread& thread, const CallRecord* caller, const Exit& exit, const Slot* buffer) noexcept {
  const bool is_throwing = exit.kind == Exit::Kind::Throwing;
  return shielded([&]() -> Outcome {
    if (caller == nullptr) {
      Rebuilder(thread, exit, buffer).push_frames();
      count_against_code(thread, exit);
      return {{}, is_throwing ? Outcome::Status::Threw : Outcome::Status::Deoptimized};
    }
    const EntryFrame entry(thread, caller);
    Rebuilder(thread, exit, buffer).push_frames();
    count_against_code(thread, exit);
    if (is_throwing && !unwind(thread)) return {{}, Outcome::Status::Threw};
    return run_until_entry_frame(thread);
  });
}

Object* new_object(Thread& thread, Class& klass) noexcept {
  return or_null(thread, [&] { return allocate_object(thread, klass); });
}

Array* new_array(Thread& thread, Class& array_class, int32_t length) noexcept {
  return or_null(thread, [&] { return allocate_array(thread, array_class, length); });
}

Array* new_multi_array(Thread& thread, Class& array_class, const Slot* lengths, size_t count) noexcept {
  return or_null(thread, [&] { return allocate_from_slots(thread, array_class, {lengths, count}); });
}

bool unlock(Thread& thread, Object* object) noexcept { return try_monitor_exit(thread, object); }

bool is_subtype(const Class& klass, const Class& other) noexcept { return klass.is_subtype_of(other); }

void lock(Thread& thread, const CallRecord* calls, Object* object) noexcept {
  const EntryFrame entry(thread, calls);
  monitor_enter(thread, object);
}

Offer enter_loop(Thread& thread, const CallRecord* calls, LoopSite& site, Slot* slots) noexcept {
  const EntryFrame entry(thread, calls);
  const Outcome outcome =
      shielded([&] { return Outcome{Slot::of(site.enter(thread, slots, false)), Outcome::Status::Returned}; });
  if (outcome.status == Outcome::Status::Threw) return Offer::Threw;
  return outcome.value.bits != 0 ? Offer::Awaited : Offer::Done;
}

}  // namespace compiled
}  // namespace craton::vm
