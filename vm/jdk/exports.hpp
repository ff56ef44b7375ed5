#pragma once

#include <jni.h>

#include <iterator>
#include <string_view>
#include <type_traits>

#include "vm/jdk/releases.hpp"
#include "vm/jni/entry.hpp"
#include "vm/runtime/builtins.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/known.hpp"
#include "vm/runtime/strings.hpp"

// What the files that implement the class library's natives have in common. Each native is a plain function of a
// Thread and objects. A JVM_* function forwards to it, and a hot one is also a builtin, which skips JNI.
namespace craton::vm::jdk {

namespace detail {

template <typename Parameter, typename Argument>
Parameter from_native(Thread& thread, Argument argument) {
  if constexpr (std::is_same_v<Parameter, Class&>) {
    return jni::class_of(thread, argument);
  } else if constexpr (std::is_convertible_v<Parameter, Object*>) {
    return static_cast<Parameter>(jni::object_of(argument));
  } else {
    return static_cast<Parameter>(argument);
  }
}

template <typename R, typename... Parameters, typename... Arguments>
R call_from_native(R (*function)(Thread&, Parameters...), Thread& thread, Arguments... arguments) {
  return function(thread, from_native<Parameters>(thread, arguments)...);
}

}  // namespace detail

// Calls `Function(Thread&, ...)` as Java code. A handle becomes the Object*, Array* or Class& that it asks for.
template <auto Function, typename... Arguments>
auto run(JNIEnv* env, Arguments... arguments) {
  return jni::enter(env, [&](Thread& thread) { return detail::call_from_native(Function, thread, arguments...); });
}

inline constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";
inline constexpr std::string_view kUnsupportedOperation = "java/lang/UnsupportedOperationException";

// An array of `convert(item)` for each item.
template <typename Items, typename Convert>
Array* map_to_array(Thread& thread, Class& component, const Items& items, Convert&& convert) {
  Array* array = new_array(thread, component, static_cast<int32_t>(std::size(items)));
  Object** next = array->data<Object*>();
  for (const auto& item : items) store_reference(*next++, convert(item));
  return array;
}

template <typename Classes>
Array* class_array(Thread& thread, const Classes& classes) {
  return map_to_array(thread, *kClassClass, classes, [](const Class* klass) { return klass->mirror; });
}

template <typename Texts>
Array* string_array(Thread& thread, const Texts& texts) {
  return map_to_array(thread, *kStringClass, texts, [&](std::string_view text) { return new_string(thread, text); });
}

// As Class.getName returns it: interned, and remembered in the mirror.
Object* name_of(Thread& thread, Class& klass);

void register_array_builtins();
void register_caller_builtins();
void register_class_builtins();
void register_class_loading_builtins();
void register_invocation_builtins();
void register_memory_builtins();
void register_object_builtins();
void register_stack_walker_builtins();
void register_system_builtins();
void register_thread_builtins();
void register_throwable_builtins();
void register_unsafe_builtins();

}  // namespace craton::vm::jdk
