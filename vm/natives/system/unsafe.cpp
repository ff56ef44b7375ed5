// jdk.internal.misc.Unsafe and ScopedMemoryAccess. Unsafe's Java methods have already checked their arguments.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "vm/faults/lost_pages.hpp"
#include "vm/heap/move_bytes.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/scope_pins.hpp"
#include "vm/natives/exports.hpp"
#include "vm/reflection/members.hpp"
#include "vm/sync/waiting.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm::jdk {
namespace {

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

constinit const KnownClass kScopedMemoryAccess{"jdk/internal/misc/ScopedMemoryAccess"};

// With a null base, the offset is an address.
template <typename T = std::byte>
T* address_of(Object* base, int64_t offset) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(base) + offset);
}

template <typename T>
void note_store([[maybe_unused]] T* place) {
  if constexpr (std::is_pointer_v<T>) note_reference_stores(place, 1);
}

// Plain accesses need not be aligned.
template <typename T>
T get(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset) {
  if constexpr (std::is_same_v<T, bool>) {
    return *address_of<uint8_t>(base, offset) != 0;
  } else {
    T value;
    std::memcpy(static_cast<void*>(&value), address_of(base, offset), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    return value;
  }
}

template <typename T>
void put(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset, T value) {
  if constexpr (std::is_pointer_v<T>) {
    store_reference(*address_of<T>(base, offset), value);
  } else {
    std::memcpy(address_of(base, offset), &value, sizeof value);
  }
}

template <typename T>
std::atomic_ref<T> atomic_at(Object* base, int64_t offset) {
  return std::atomic_ref(*address_of<T>(base, offset));
}

template <typename T>
T get_volatile(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset) {
  if constexpr (std::is_same_v<T, bool>) {
    return atomic_at<uint8_t>(base, offset).load() != 0;
  } else {
    return atomic_at<T>(base, offset).load();
  }
}

template <typename T, std::memory_order Order>
void put_ordered(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset, T value) {
  atomic_at<T>(base, offset).store(value, Order);
  note_store(address_of<T>(base, offset));
}

template <typename T>
T compare_and_exchange(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset, T expected, T value) {
  if (atomic_at<T>(base, offset).compare_exchange_strong(expected, value)) note_store(address_of<T>(base, offset));
  return expected;
}

template <typename T>
bool compare_and_set(Thread& thread, Object* unsafe, Object* base, int64_t offset, T expected, T value) {
  return compare_and_exchange(thread, unsafe, base, offset, expected, value) == expected;
}

template <typename T>
T get_and_set(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset, T value) {
  const T previous = atomic_at<T>(base, offset).exchange(value);
  note_store(address_of<T>(base, offset));
  return previous;
}

template <typename T>
T get_and_add(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset, T delta) {
  return atomic_at<T>(base, offset).fetch_add(delta);
}

// x86 reorders only a load with an earlier store, and a builtin's call is a barrier to the compiler.
void light_fence(Thread& /*thread*/) {}
void full_fence(Thread& /*thread*/) { __sync_synchronize(); }

int64_t allocate_memory(Thread& /*thread*/, Object* /*unsafe*/, int64_t size) {
  return reinterpret_cast<int64_t>(std::malloc(size));
}

int64_t reallocate_memory(Thread& /*thread*/, Object* /*unsafe*/, int64_t address, int64_t size) {
  return reinterpret_cast<int64_t>(std::realloc(address_of(nullptr, address), size));
}

void free_memory(Thread& /*thread*/, Object* /*unsafe*/, int64_t address) { std::free(address_of(nullptr, address)); }

void set_memory(Thread& thread, Object* /*unsafe*/, Object* base, int64_t offset, int64_t size, int8_t value) {
  access_in_bulk(thread, [&] { std::memset(address_of(base, offset), value, size); });
}

void copy_memory(Thread& thread, Object* /*unsafe*/, Object* source, int64_t from, Object* target, int64_t to,
                 int64_t size) {
  access_in_bulk(thread, [&] { std::memmove(address_of(target, to), address_of(source, from), size); });
}

// Preparing to leave at a lost page takes longer than a short copy, which can go on as any compiled access does.
std::optional<Done> copy_little(Object* source, int64_t from, Object* target, int64_t to, uint64_t size) {
  constexpr uint64_t kMostBytes = 1024;
  if (size > kMostBytes) return std::nullopt;
  move_bytes(address_of(target, to), address_of(source, from), size);
  return Done{};
}

void copy_swapping_bytes(Thread& thread, Object* unsafe, Object* source, int64_t from, Object* target, int64_t to,
                         int64_t size, int64_t element_size) {
  copy_memory(thread, unsafe, source, from, target, to, size);
  std::byte* bytes = address_of(target, to);
  for (int64_t at = 0; at < size; at += element_size) std::reverse(bytes + at, bytes + at + element_size);
}

template <bool IsStatic>
const Field& field_of(Thread& thread, Object* reflected) {
  const Field& field = unreflect_field(reflected);
  if (field.is_static() != IsStatic) throw_new(thread, kIllegalArgument);
  return field;
}

template <bool IsStatic>
int64_t field_offset(Thread& thread, Object* /*unsafe*/, Object* reflected) {
  return field_of<IsStatic>(thread, reflected).offset;
}

Object* static_field_base(Thread& thread, Object* /*unsafe*/, Object* reflected) {
  return field_of<true>(thread, reflected).holder->mirror;
}

int64_t offset_by_name(Thread& thread, Object* /*unsafe*/, Object* mirror, Object* name) {
  const std::string wanted = to_modified_utf8(name);
  const Field* field = Class::of_mirror(mirror).declared_field(wanted);
  if (field == nullptr) throw_new(thread, "java/lang/InternalError", wanted);
  return field->offset;
}

const Class& array_class(Thread& thread, Object* mirror) {
  const Class& klass = Class::of_mirror(mirror);
  if (!klass.is_array()) throw_new(thread, kIllegalArgument, klass.java_name() + " is not an array class");
  return klass;
}

int32_t array_base_offset(Thread& thread, Object* /*unsafe*/, Object* mirror) {
  array_class(thread, mirror);
  return sizeof(Array);
}

int32_t array_index_scale(Thread& thread, Object* /*unsafe*/, Object* mirror) {
  return 1 << array_class(thread, mirror).element_shift;
}

bool should_be_initialized(Thread& /*thread*/, Object* /*unsafe*/, Object* mirror) {
  const Class& klass = Class::of_mirror(mirror);
  return klass.file != nullptr && !klass.is_initialized();
}

void ensure_initialized(Thread& thread, Object* unsafe, Object* mirror) {
  if (should_be_initialized(thread, unsafe, mirror)) initialize(thread, Class::of_mirror(mirror));
}

Object* allocate_instance(Thread& thread, Object* /*unsafe*/, Object* mirror) {
  return instantiate(thread, Class::of_mirror(non_null(thread, mirror)));
}

void throw_exception(Thread& thread, Object* /*unsafe*/, Object* throwable) {
  throw_object(thread, non_null(thread, throwable));
}

// `time` is a deadline in milliseconds since the epoch, or else nanoseconds to wait, where 0 is for ever.
void park_thread(Thread& thread, Object* /*unsafe*/, bool is_deadline, int64_t time) {
  using namespace std::chrono;
  time = std::max<int64_t>(time, -1);
  if (is_deadline) {
    const int64_t now = system_clock::now().time_since_epoch() / milliseconds(1);
    park(thread, from_millis(std::max<int64_t>(time - now, 0)));
  } else {
    park(thread, time == 0 ? Timeout() : nanoseconds(std::max<int64_t>(time, 0)));
  }
}

void unpark_thread(Thread& /*thread*/, Object* /*unsafe*/, Object* target) {
  if (Thread* alive = target != nullptr && !is_virtual(target) ? thread_of(target) : nullptr) unpark(*alive);
}

int32_t load_average(Thread& /*thread*/, Object* /*unsafe*/, Array* averages, int32_t count) {
  return getloadavg(averages->data<double>(), count);
}

// Whether a stopped thread may have checked the scope and be yet to touch its memory.
bool may_use_scope(const Thread& stopped, const Class& accessors, const Object* scope) {
  StackWalk walk(stopped);
  while (const std::optional<StackEntry> entry = walk.next()) {
    if (entry->method->holder != &accessors || entry->method->name.starts_with("closeScope")) continue;
    if (walk.frame().method == nullptr) return true;  // Compiled code does not show its arguments.
    const std::span arguments(walk.frame().slots, entry->method->argument_slots);
    if (std::ranges::any_of(arguments, [&](Slot slot) { return slot.as<Object*>() == scope; })) return true;
  }
  return false;
}

// Waits for the accesses under way. The scope already refuses new ones, so each thread need be seen clear of it only
// once.
void close_scope(Thread& thread, Object* /*access*/, Object* scope) {
  wait_until_unpinned(thread, *scope);
  const Class& accessors = *kScopedMemoryAccess;
  for (std::vector<Thread*> suspects = attached_threads(); !suspects.empty(); std::this_thread::yield()) {
    const StoppedWorld world(thread);
    const std::vector<Thread*> attached = attached_threads();
    std::erase_if(suspects, [&](const Thread* other) {
      return std::ranges::count(attached, other) == 0 || !may_use_scope(*other, accessors, scope);
    });
  }
}

// Before 25, a VM may give up instead of waiting.
bool try_to_close_scope(Thread& thread, Object* access, Object* scope) {
  close_scope(thread, access, scope);
  return true;
}

// Only the plain and volatile forms are native. The others are Java methods that call those, which would cost the
// interpreter a frame each.
// clang-format off
#define CRATON_PLACE "(Ljava/lang/Object;J"
#define CRATON_ACCESSORS(Name, T, descriptor)                                      \
  {"get" Name, CRATON_PLACE ")" descriptor, builtin<get<T>>},                      \
  {"put" Name, CRATON_PLACE descriptor ")V", builtin<put<T>>},                     \
  {"get" Name "Volatile", {}, builtin<get_volatile<T>>},                           \
  {"get" Name "Acquire", {}, builtin<get_volatile<T>>},                            \
  {"get" Name "Opaque", {}, builtin<get_volatile<T>>},                             \
  {"put" Name "Volatile", {}, builtin<put_ordered<T, std::memory_order_seq_cst>>}, \
  {"put" Name "Release", {}, builtin<put_ordered<T, std::memory_order_release>>},  \
  {"put" Name "Opaque", {}, builtin<put_ordered<T, std::memory_order_release>>}
#define CRATON_UNALIGNED(Name, T, descriptor)                             \
  {"get" Name "Unaligned", CRATON_PLACE ")" descriptor, builtin<get<T>>}, \
  {"put" Name "Unaligned", CRATON_PLACE descriptor ")V", builtin<put<T>>}
#define CRATON_ATOMICS(Name, T)                                      \
  {"compareAndSet" Name, {}, builtin<compare_and_set<T>>},           \
  {"weakCompareAndSet" Name, {}, builtin<compare_and_set<T>>},       \
  {"compareAndExchange" Name, {}, builtin<compare_and_exchange<T>>}, \
  {"getAndSet" Name, {}, builtin<get_and_set<T>>}
// clang-format on

void register_accessors() {
  register_builtins(kUnsafe, {
                                 CRATON_ACCESSORS("Boolean", bool, "Z"),
                                 CRATON_ACCESSORS("Byte", int8_t, "B"),
                                 CRATON_ACCESSORS("Short", int16_t, "S"),
                                 CRATON_ACCESSORS("Char", uint16_t, "C"),
                                 CRATON_ACCESSORS("Int", int32_t, "I"),
                                 CRATON_ACCESSORS("Long", int64_t, "J"),
                                 CRATON_ACCESSORS("Float", float, "F"),
                                 CRATON_ACCESSORS("Double", double, "D"),
                                 CRATON_ACCESSORS("Reference", Object*, "Ljava/lang/Object;"),
                                 CRATON_UNALIGNED("Short", int16_t, "S"),
                                 CRATON_UNALIGNED("Char", uint16_t, "C"),
                                 CRATON_UNALIGNED("Int", int32_t, "I"),
                                 CRATON_UNALIGNED("Long", int64_t, "J"),
                                 CRATON_ATOMICS("Int", int32_t),
                                 CRATON_ATOMICS("Long", int64_t),
                                 CRATON_ATOMICS("Reference", Object*),
                                 {"getAndAddInt", {}, builtin<get_and_add<int32_t>>},
                                 {"getAndAddLong", {}, builtin<get_and_add<int64_t>>},
                             });
}

}  // namespace

void register_unsafe_builtins() {
  register_accessors();
  register_builtins(kUnsafe, {
                                 {"loadFence", {}, builtin<light_fence>},
                                 {"storeFence", {}, builtin<light_fence>},
                                 {"fullFence", {}, builtin<full_fence>},
                                 {"allocateMemory0", {}, builtin<allocate_memory>},
                                 {"reallocateMemory0", {}, builtin<reallocate_memory>},
                                 {"freeMemory0", {}, builtin<free_memory>},
                                 {"setMemory0", {}, builtin<set_memory>},
                                 {"copyMemory0", {}, builtin<copy_memory>},
                                 {"copySwapMemory0", {}, builtin<copy_swapping_bytes>},
                                 {"objectFieldOffset0", {}, builtin<field_offset<false>>},
                                 {"objectFieldOffset1", {}, builtin<offset_by_name>},
                                 {"staticFieldOffset0", {}, builtin<field_offset<true>>},
                                 {"staticFieldBase0", {}, builtin<static_field_base>},
                                 {"arrayBaseOffset0", {}, builtin<array_base_offset>},
                                 {"arrayIndexScale0", {}, builtin<array_index_scale>},
                                 {"shouldBeInitialized0", {}, builtin<should_be_initialized>},
                                 {"ensureClassInitialized0", {}, builtin<ensure_initialized>},
                                 {"allocateInstance", {}, builtin<allocate_instance>},
                                 {"throwException", {}, builtin<throw_exception>},
                                 {"park", {}, builtin<park_thread>},
                                 {"unpark", {}, builtin<unpark_thread>},
                                 {"getLoadAverage0", {}, builtin<load_average>},
                             });
  register_leaves(kUnsafe, {{"copyMemory0", {}, leaf_without_receiver<copy_little>()}});
  register_builtins("jdk/internal/misc/ScopedMemoryAccess",
                    {{"closeScope0", {}, since(25) ? builtin<close_scope> : builtin<try_to_close_scope>}});
}

}  // namespace craton::vm::jdk
