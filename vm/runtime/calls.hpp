#pragma once

#include <array>
#include <span>
#include <type_traits>

#include "vm/runtime/class.hpp"

namespace craton::vm {

// Runs exactly this method, of whatever kind: it neither dispatches nor initialises the holder. `arguments` are its
// argument_slots slots, the receiver first.
inline Slot invoke(Thread& thread, Method& method, std::span<const Slot> arguments) {
  return hooks.run_method(thread, method, arguments);
}

// As invoke, typed by the C++ arguments: int64_t and double take two slots; pass objects as pointers.
template <typename R = void, typename... Args>
R call(Thread& thread, Method& method, Args... args) {
  std::array<Slot, (kSlotsOf<Args> + ... + 0)> slots{};
  [[maybe_unused]] size_t next = 0;
  ((slots[next] = Slot::of(args), next += kSlotsOf<Args>), ...);
  [[maybe_unused]] const Slot result = invoke(thread, method, slots);
  if constexpr (!std::is_void_v<R>) return result.as<R>();
}

template <typename R = void, typename... Args>
R call_virtual(Thread& thread, Method& method, Object* receiver, Args... args) {
  return call<R>(thread, hooks.select_method(thread, receiver->klass(), method), receiver, args...);
}

// Links and initialises a class (JVMS 5.5). It returns early if this thread is already initialising it.
inline void initialize(Thread& thread, Class& klass) {
  if (!klass.is_initialized()) hooks.run_initialization(thread, klass);
}

}  // namespace craton::vm
