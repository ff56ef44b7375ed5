#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "vm/runtime/class.hpp"

namespace craton::vm {

namespace detail {

template <typename R, typename... Args, size_t... Index>
Slot unpack_and_call(R (*function)(Thread&, Args...), Thread& thread, [[maybe_unused]] Slot* slots,
                     std::index_sequence<Index...> /*indices*/) {
  [[maybe_unused]] constexpr auto kStarts = [] {
    std::array<size_t, sizeof...(Args) + 1> starts{0, kSlotsOf<Args>...};
    for (size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    return starts;
  }();
  if constexpr (std::is_void_v<R>) {
    function(thread, slots[kStarts[Index]].template as<Args>()...);
    return {0};
  } else {
    return Slot::of(function(thread, slots[kStarts[Index]].template as<Args>()...));
  }
}

template <typename R, typename... Args>
constexpr auto indices_for(R (* /*function*/)(Thread&, Args...)) {
  return std::index_sequence_for<Args...>();
}

}  // namespace detail

// Makes a Builtin of `R function(Thread&, arguments...)`. An instance method's first argument is its receiver.
template <auto Function>
Slot builtin(Thread& thread, Slot* arguments) {
  return detail::unpack_and_call(Function, thread, arguments, detail::indices_for(Function));
}

struct BuiltinEntry {
  std::string_view name;
  std::string_view descriptor;  // Empty matches any.
  Builtin function;
};

// Gives methods of a boot class an implementation that wins over JNI and over their bytecode. Only during start-up,
// before the methods are first called; the names must outlive the VM.
void register_builtins(std::string_view class_name, std::initializer_list<BuiltinEntry> entries);
// The same for the native methods of a class of that name in any loader, for a jar that programs bring with them.
void register_library_natives(std::string_view class_name, std::initializer_list<BuiltinEntry> entries);

Builtin find_builtin(const Method& method);

}  // namespace craton::vm
