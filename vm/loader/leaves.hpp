#pragma once

#include <atomic>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vm/runtime/class.hpp"

// A leaf is a C++ function that stands in for a method of the class library. It neither throws, collects, blocks nor
// calls Java, so compiled code calls it without a frame.
//
// One that returns a std::optional may decline, having changed nothing, and then the method itself runs. It leaves to
// the method whatever would throw, and whatever would keep the thread from a safepoint for more than milliseconds. One
// that cannot decline takes a constant time.
namespace craton::vm {

// The result of a leaf for a void method.
struct Done {};

struct LeafFunction {
  // In place of the bits of a result.
  static constexpr uint64_t kDeclined = uint64_t{1} << 63;

  // It takes the thread if `takes_thread`, and then `count` of the method's arguments, from the one at `first`.
  const void* address;
  uint64_t (*from_slots)(Thread& thread, const Slot* arguments) noexcept;
  uint8_t first;
  uint8_t count;
  bool takes_thread;
  bool may_decline;
};

struct LeafEntry {
  std::string_view name;
  std::string_view descriptor;  // Empty matches any.
  LeafFunction function;
};

// Finds the libraries and fields that some leaves need, or throws FatalError. It runs as Java code, at the first call
// of each method.
using LeafSetUp = void (*)(Thread& thread);

struct Leaf : LeafEntry {
  Leaf(const LeafEntry& entry, LeafSetUp set_up) : LeafEntry(entry), set_up(set_up) {}

  LeafSetUp set_up;
  std::atomic<bool> is_ready = false;
  std::atomic<bool> has_declined = false;

  std::optional<Slot> run(Thread& thread, const Slot* arguments) {
    const uint64_t bits = function.from_slots(thread, arguments);
    if (!function.may_decline || bits != LeafFunction::kDeclined) return Slot{bits};
    has_declined.store(true, std::memory_order_relaxed);
    return std::nullopt;
  }
};

// For methods of a boot class that are not synchronized. Only during start-up; the names must outlive the VM. If a
// method has a builtin too, the interpreter calls only that.
void register_leaves(std::string_view class_name, std::initializer_list<LeafEntry> entries, LeafSetUp set_up = nullptr);

// At the method's first call.
void prepare_leaf(Thread& thread, const Method& method);
// Null before that, or if the method has no leaf that can run here.
Leaf* prepared_leaf(const Method& method);

namespace detail {

inline uint64_t leaf_bits(Done /*done*/) { return 0; }
template <typename T>
uint64_t leaf_bits(T result) {
  return Slot::of(result).bits;
}
template <typename T>
uint64_t leaf_bits(std::optional<T> result) {
  return result ? leaf_bits(*result) : LeafFunction::kDeclined;
}

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <auto Function, uint8_t kFirst, typename Signature = decltype(Function)>
struct LeafAdapter;

template <auto Function, uint8_t kFirst, typename R, typename... Args>
struct LeafAdapter<Function, kFirst, R (*)(Args...)> {
  static_assert(sizeof...(Args) <= 6 && !(std::is_floating_point_v<Args> || ...), "all travel in general registers");
  static constexpr bool kTakesThread = (std::is_same_v<Args, Thread&> || ...);

  // GCC returns a small std::optional by way of memory, and reading it back stalls.
  [[gnu::flatten, gnu::noinline]] static uint64_t direct(Args... arguments) noexcept {
    return leaf_bits(Function(arguments...));
  }

  template <typename T>
  static T take(Thread& thread, const Slot*& next) {
    if constexpr (std::is_same_v<T, Thread&>) {
      return thread;
    } else {
      return std::exchange(next, next + kSlotsOf<T>)->template as<T>();
    }
  }

  static uint64_t from_slots([[maybe_unused]] Thread& thread, const Slot* arguments) noexcept {
    [[maybe_unused]] const Slot* next = arguments + kFirst;
    return std::apply(direct, std::tuple<Args...>{take<Args>(thread, next)...});  // Braces fix the order.
  }

  static LeafFunction describe() {
    return {reinterpret_cast<const void*>(&direct),   from_slots,   kFirst,
            sizeof...(Args) - (kTakesThread ? 1 : 0), kTakesThread, kIsOptional<R>};
  }
};

}  // namespace detail

// `Function` may take the Thread&, and then takes as many of the method's first arguments as it needs.
template <auto Function>
LeafFunction leaf() {
  return detail::LeafAdapter<Function, 0>::describe();
}

// The same, where it has no use for the receiver.
template <auto Function>
LeafFunction leaf_without_receiver() {
  return detail::LeafAdapter<Function, 1>::describe();
}

}  // namespace craton::vm
