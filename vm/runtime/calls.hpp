#pragma once

#include <array>
#include <span>
#include <type_traits>

#include "vm/runtime/class.hpp"

namespace craton::vm {

// Runs exactly this method, of whatever kind: it neither dispatches nor initialises the holder. `arguments` are its
// argument_slots slots, the receiver first.
Slot invoke(Thread& thread, Method& method, std::span<const Slot> arguments);

// The method that a virtual or interface call of `resolved` runs on an instance of `receiver` (JVMS 5.4.6).
Method& select_method(Thread& thread, Class& receiver, Method& resolved);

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
  return call<R>(thread, select_method(thread, receiver->klass(), method), receiver, args...);
}

// The wrapper for a primitive value, through valueOf; a reference is returned as it is.
Object* box(Thread& thread, Type type, Slot value);
// The primitive type that an object wraps, or Reference; and the value inside.
Type boxed_type(Object* object);
Slot unbox(Object* box);

}  // namespace craton::vm
