#include "vm/interpreter/interpreter.hpp"

#include <algorithm>
#include <utility>

#include "maths/java_arithmetic.hpp"
#include "vm/heap/dead_stack.hpp"
#include "vm/heap/heap.hpp"
#include "vm/heap/quick_allocation.hpp"
#include "vm/interpreter/linker.hpp"
#include "vm/interpreter/profile.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/leaves.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/sync/monitor.hpp"
#include "vm/sync/thin_lock.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

using maths::floating_remainder;
using maths::java_divide;
using maths::java_remainder;
using maths::saturate;
using maths::three_way;

const Insn* find_case(const Insn* lookup, int32_t key) {
  const std::span cases(lookup + 1, lookup->jump.distance);
  const auto found = std::ranges::lower_bound(cases, key, {}, [](const Insn& option) { return option.jump.immediate; });
  return std::to_address(found != cases.end() && found->jump.immediate == key ? found : cases.end());
}

[[gnu::noinline, noreturn]] void throw_array_store(Thread& thread, Object* value) {
  throw_new(thread, "java/lang/ArrayStoreException", value->klass().java_name());
}

// A plain store is a release on x86-64; the fence keeps a later volatile load behind it.
[[gnu::noinline]] void store_field(const Field& field, Object* object, Slot value) {
  store_value(field.type, field.address(object), value);
  if (field.is(classfile::kVolatile)) asm volatile("lock; addl $0, -64(%%rsp)" ::: "memory", "cc");
}

// Takes an EnterLoop, and returns where to go on. A loop that is awaited passes its Tick by, since the code compiled
// from there would not stop at the back edge.
[[gnu::noinline]] const Insn* offer_loop(Thread& thread, Frame& frame, const Insn* enter, bool resumed) {
  LoopSite& site = *enter->constant.as<LoopSite*>();
  const Insn& back_edge = enter[1];
  frame.ip = enter;
  frame.awaited_loops &= ~back_edge.constant.bits;
  if (site.has_given_up.load(std::memory_order_relaxed) || !site.enter(thread, frame.slots, resumed)) return enter + 2;
  frame.awaited_loops |= back_edge.constant.bits;
  return enter + 2 + back_edge.a;
}

// After an OutOfMemoryError the interpreter starts afresh, since its registers may hold what the program has dropped.
bool unwind_from_interpreter(Thread& thread) {
  if (heap_is_exhausted.load(std::memory_order_relaxed)) throw JavaThrow();
  return unwind(thread);
}

}  // namespace

[[gnu::noinline]] Array* allocate_from_slots(Thread& thread, Class& array_class, std::span<const Slot> lengths) {
  std::vector<int32_t> values;
  for (const Slot length : lengths) values.push_back(length.as<int32_t>());
  return allocate_multi_array(thread, array_class, values);
}

// `ip`, `slots` and `frame` live in registers. SAVE publishes `ip` before anything that can throw, stop or call.
// RELOAD follows anything that can yield, and so move the Java stack.
#define A slots[ip->a]
#define B slots[ip->b]
#define C slots[ip->c]
#define SAVE() frame->ip = ip
#define RELOAD()        \
  frame = thread.frame; \
  slots = frame->slots
#define RUN(op) goto* kHandlers[static_cast<size_t>(op)]
#define DISPATCH() RUN(std::atomic_ref(const_cast<Op&>(ip->op)).load(std::memory_order_acquire))
#define NEXT() \
  ++ip;        \
  DISPATCH()
#define TAKE()                                \
  count_up(ip->count(true), kMaxBranchCount); \
  ip = ip->target();                          \
  DISPATCH()
#define JUMP_IF(condition)                     \
  if (condition) {                             \
    TAKE();                                    \
  }                                            \
  count_up(ip->count(false), kMaxBranchCount); \
  NEXT()
#define POLL_AND_DISPATCH()                                        \
  if (stop_requested.load(std::memory_order_relaxed)) [[unlikely]] \
    goto stop;                                                     \
  DISPATCH()
// Only a word can be a reference; the compiler folds a narrower plain load into its use.
#define LOAD(place) (sizeof(place) == sizeof(Slot) ? load_shared(place) : (place))
#define NON_NULL(Type, name, slot)  \
  auto* name = (slot).as<Type*>();  \
  if (name == nullptr) [[unlikely]] \
  goto null_pointer
#define ELEMENT(T)                                                           \
  NON_NULL(Array, array, B);                                                 \
  if (C.as<uint32_t>() >= static_cast<uint32_t>(array->length)) [[unlikely]] \
    goto bad_index;                                                          \
  auto& element = array->data<T>()[C.as<uint32_t>()]

// Java programs may race on their own fields and elements.
// NOLINTNEXTLINE(readability-function-size)
[[gnu::no_sanitize("thread")]] bool interpret(Thread& thread) {
  static const void* const kHandlers[] = {
#define ONE(name, ...) &&name,
#define TWO(name, ...) &&name, &&name##Constant,
      CRATON_OPS(ONE, TWO)
#undef ONE
#undef TWO
  };

  Frame* frame = nullptr;
  const Insn* ip = nullptr;
  Slot* slots = nullptr;
  Method* callee = nullptr;

resume:
  RELOAD();
  ip = frame->ip;
  POLL_AND_DISPATCH();

  // clang-format off
#define WITH_OPERANDS(label, X, Y, second, action) \
  label: { const auto x = B.as<X>(); const auto y = static_cast<Y>(second); action; }
#define COMPUTE(value) A = Slot::of(value); NEXT()
#define DIVIDE(value) if (y == 0) [[unlikely]] goto division_by_zero; COMPUTE(value)

#define BINARY(name, X, Y, value)                       \
  WITH_OPERANDS(name, X, Y, C.as<Y>(), COMPUTE(value)) \
  WITH_OPERANDS(name##Constant, X, Y, ip->constant.as<Y>(), COMPUTE(value))
#define DIVISION(name, X, Y, value)                    \
  WITH_OPERANDS(name, X, Y, C.as<Y>(), DIVIDE(value)) \
  WITH_OPERANDS(name##Constant, X, Y, ip->constant.as<Y>(), DIVIDE(value))
#define BRANCH(name, T, condition) WITH_OPERANDS(name, T, T, C.as<T>(), JUMP_IF(condition))
#define BRANCHES(name, T, condition) \
  BRANCH(name, T, condition) WITH_OPERANDS(name##Constant, T, T, ip->jump.immediate, JUMP_IF(condition))
#define UNARY(name, X, value) name: { const auto x = B.as<X>(); COMPUTE(value); }
#define ARRAY_LOAD(name, T) name: { ELEMENT(T); COMPUTE(LOAD(element)); }
#define ARRAY_STORE(name, T) name: { ELEMENT(T); element = A.as<T>(); NEXT(); }
#define FIELD_LOAD(name, T) name: { NON_NULL(Object, object, B); COMPUTE(LOAD(object->at<T>(ip->constant.bits))); }
#define FIELD_STORE(name, T) \
  name: { NON_NULL(Object, object, B); object->at<T>(ip->constant.bits) = A.as<T>(); NEXT(); }

  CRATON_BINARY_OPS(BINARY)
  CRATON_DIVISION_OPS(DIVISION)
  CRATON_UNARY_OPS(UNARY)
  CRATON_INTEGER_BRANCHES(BRANCHES, IfInt, int32_t)
  CRATON_INTEGER_BRANCHES(BRANCHES, IfLong, int64_t)
  CRATON_FLOATING_BRANCHES(BRANCH, IfFloat, float)
  CRATON_FLOATING_BRANCHES(BRANCH, IfDouble, double)
  CRATON_ARRAY_LOADS(ARRAY_LOAD)
  CRATON_ARRAY_STORES(ARRAY_STORE)
  CRATON_FIELD_LOADS(FIELD_LOAD)
  CRATON_FIELD_STORES(FIELD_STORE)

Link:
  SAVE();
  clear_dead_stack_if_exhausted();
  RUN(link_instruction(thread));
  // clang-format on

Constant:
  A = ip->constant;
  NEXT();
Move:
  A = B;
  NEXT();
Move2:
  A = B;
  slots[ip->more[0]] = slots[ip->more[1]];
  NEXT();
Move3:
  A = B;
  slots[ip->more[0]] = slots[ip->more[1]];
  slots[ip->more[2]] = slots[ip->more[3]];
  NEXT();

Goto:
  ip = ip->target();
  DISPATCH();
Loop:
  ip = ip->target();
  POLL_AND_DISPATCH();
IncrementLoop:
  A = Slot::of(A.as<uint32_t>() + ip->jump.immediate);
  ip = ip->target();
  POLL_AND_DISPATCH();
EnterLoop:
  ip = offer_loop(thread, *frame, ip, false);
  DISPATCH();
ContinueLoop:
  if ((frame->awaited_loops & ip->constant.bits) != 0) [[unlikely]] {
    ip = offer_loop(thread, *frame, ip - 1, true);
    DISPATCH();
  }
  if ((ip++)->a == 0) {
    DISPATCH();
  }
Tick: {
  EntryPoint& point = *ip->constant.as<EntryPoint*>();
  const EntryPoint::Code code = point.code.load(std::memory_order_acquire);
  if (code == nullptr) {
    SAVE();
    tick(thread, point);
    NEXT();
  }
  if (!may_run_compiled(thread) || !has_room(frame, slots + kMaxDeoptimizedSlots, *point.method)) {
    NEXT();
  }
  slots[point.method->frame_slots - 1] = Slot::of(frame->locked);
  thread.frame = frame + 1;
  const Outcome outcome = code(&thread, slots);
  if (outcome.status == Outcome::Status::Threw && !unwind_from_interpreter(thread)) return false;
  if (outcome.status != Outcome::Status::Returned) goto resume;
  RELOAD();
  ip = frame->ip;
  A = outcome.value;
  NEXT();
}
Probe:
  if (const uint16_t kinds = ip->a; (kinds & thread.wanted_probes.load(std::memory_order_relaxed)) != 0) {
    SAVE();
    debugger_hook->probe(thread, kinds);
  }
  NEXT();
TableSwitch:
  ip += 1 + std::min<size_t>(B.as<uint32_t>() - ip->jump.immediate, ip->jump.distance);
  TAKE();
LookupSwitch:
  ip = find_case(ip, B.as<int32_t>());
  TAKE();
Jsr:
  A = Slot::of(ip);
  ip = ip->target();
  DISPATCH();
Ret:
  ip = B.as<const Insn*>();
  NEXT();

Bastore: {
  ELEMENT(uint8_t);
  element = A.as<uint8_t>() & (array->klass().element_type == Type::Boolean ? 1 : 0xFF);
  NEXT();
}
Aastore: {
  ELEMENT(Object*);
  auto* value = A.as<Object*>();
  if (value != nullptr && !value->klass().is_subtype_of(*array->klass().component)) [[unlikely]] {
    SAVE();
    throw_array_store(thread, value);
  }
  store_reference(element, value);
  NEXT();
}
Arraylength: {
  NON_NULL(Array, array, B);
  COMPUTE(array->length);
}

PutBoolean: {
  NON_NULL(Object, object, B);
  object->at<uint8_t>(ip->constant.bits) = A.bits & 1;
  NEXT();
}
PutReference: {
  NON_NULL(Object, object, B);
  store_reference(object->at<Object*>(ip->constant.bits), A.as<Object*>());
  NEXT();
}
PutVolatile: {
  NON_NULL(Object, object, B);
  store_field(*ip->constant.as<Field*>(), object, A);
  NEXT();
}
GetStaticInt:
  COMPUTE(*ip->constant.as<uint32_t*>());
GetStaticLong:
  COMPUTE(load_shared(*ip->constant.as<uint64_t*>()));
GetStatic:
  A = load_value(ip->constant.as<Field*>()->type, ip->constant.as<Field*>()->static_address);
  NEXT();
PutStaticInt:
  *ip->constant.as<uint32_t*>() = A.as<uint32_t>();
  NEXT();
PutStaticLong:
  *ip->constant.as<uint64_t*>() = A.bits;
  NEXT();
PutStatic:
  store_field(*ip->constant.as<Field*>(), nullptr, A);
  NEXT();

New: {
  Class& klass = *ip->constant.as<Class*>();
  if (Object* object = try_allocate_object(thread, klass)) [[likely]] {
    COMPUTE(object);
  }
  SAVE();
  COMPUTE(allocate_object(thread, klass));
}
NewArray:
  SAVE();
  COMPUTE(allocate_array(thread, *ip->constant.as<Class*>(), B.as<int32_t>()));
NewMultiArray:
  SAVE();
  COMPUTE(allocate_from_slots(thread, *ip->constant.as<Class*>(), {&B, ip->c}));
Checkcast:
  if (B.bits != 0 && !B.as<Object*>()->klass().is_subtype_of(*ip->constant.as<Class*>())) [[unlikely]] {
    SAVE();
    throw_class_cast(thread, B.as<Object*>()->klass(), *ip->constant.as<Class*>());
  }
  NEXT();
Instanceof:
  COMPUTE(B.bits != 0 && B.as<Object*>()->klass().is_subtype_of(*ip->constant.as<Class*>()));

Monitorenter: {
  NON_NULL(Object, object, B);
  SAVE();
  if (!try_thin_lock(thread, object)) {
    monitor_enter_for_bytecode(thread, object);
    RELOAD();
  }
  NEXT();
}
Monitorexit: {
  NON_NULL(Object, object, B);
  SAVE();
  if (!try_thin_unlock(thread, object)) monitor_exit(thread, object);
  NEXT();
}
LockMethod: {
  SAVE();
  Object* object = frame->method->is_static() ? frame->method->holder->mirror : slots[0].as<Object*>();
  if (!try_thin_lock(thread, object)) {
    frame->locked = nullptr;  // In case this throws.
    monitor_enter_for_bytecode(thread, object);
    RELOAD();
  }
  frame->locked = object;
  NEXT();
}
UnlockMethod: {
  SAVE();
  Object* object = std::exchange(frame->locked, nullptr);
  if (!try_thin_unlock(thread, object)) monitor_exit(thread, object);
  NEXT();
}
Athrow: {
  NON_NULL(Object, exception, B);
  SAVE();
  thread.exception = exception;
  if (!unwind_from_interpreter(thread)) return false;
  goto resume;
}

InvokeAdapter: {
  const CallAdapter& adapter = *ip->constant.as<CallAdapter*>();
  if (adapter.has_receiver && B.bits == 0) goto null_pointer;
  slots[ip->b + adapter.appendix_slot] = Slot::of(adapter.appendix);
  callee = adapter.method;
  goto call;
}
InvokeInterface: {
  NON_NULL(Object, receiver, B);
  SAVE();
  CallProfile& profile = *ip->constant.as<CallProfile*>();
  profile.record(receiver->class_word);
  callee = &select_interface_method(thread, receiver->klass(), *profile.resolved);
  goto call;
}
InvokeVirtual: {
  NON_NULL(Object, receiver, B);
  CallProfile& profile = *ip->constant.as<CallProfile*>();
  profile.record(receiver->class_word);
  callee = receiver->klass().vtable[profile.vtable_index];
  goto call;
}
InvokeDirect:
  if (B.bits == 0) goto null_pointer;
InvokeStatic:
  count_up(ip->c, kMaxCallCount);
  callee = ip->constant.as<Method*>();
call: {
  SAVE();
  const Insn* entry = callee->entry.load(std::memory_order_acquire);
  if (entry == nullptr) [[unlikely]] {
    clear_dead_stack_if_exhausted();
    callee = &find_callee(thread, *callee, &B);
    if (callee->kind == Method::Kind::Bytecode) goto call;
    const Slot result = call_outside(thread, *callee, &B);
    RELOAD();
    A = result;
    NEXT();
  }
  slots = &B;
  if (!has_room(frame, slots, *callee)) [[unlikely]]
    throw_stack_overflow(thread);
  thread.frame = frame = push_frame(frame, *callee, slots);
  ip = entry;
  POLL_AND_DISPATCH();
}
TryLeaf: {
  const std::optional<Slot> result = ip->constant.as<Leaf*>()->run(thread, slots);
  if (result) {
    thread.frame = ++frame;
    ip = frame->ip;
    slots = frame->slots;
    A = *result;
  }
  NEXT();
}
Return: {
  const Slot result = B;
  thread.frame = ++frame;
  ip = frame->ip;
  slots = frame->slots;
  A = result;
  NEXT();
}
ReturnVoid:
  thread.frame = ++frame;
  ip = frame->ip;
  slots = frame->slots;
  NEXT();
Exit:
  return true;

stop:
  SAVE();
  wait_at_safepoint(thread);
  DISPATCH();
null_pointer:
  SAVE();
  throw_null_pointer(thread);
bad_index:
  SAVE();
  throw_index_out_of_bounds(thread, C.as<int32_t>(), B.as<Array*>()->length);
division_by_zero:
  SAVE();
  throw_new(thread, "java/lang/ArithmeticException", "/ by zero");
}

}  // namespace craton::vm
