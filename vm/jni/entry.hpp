#pragma once

#include <jni.h>

#include <cstdint>
#include <type_traits>
#include <utility>

#include "support/floating_point.hpp"
#include "vm/runtime/class.hpp"
#include "vm/threads/safepoint.hpp"
#include "vm/threads/suspension.hpp"

// How native code enters the VM: through JNI's functions, and the JVM_* ones that the JDK's libraries import.
//
//   jstring JVM_InternString(JNIEnv* env, jstring text) {
//     return jni::enter(env, [&](Thread& thread) { return intern(non_null(thread, jni::object_of(text))); });
//   }
namespace craton::vm::jni {

bool is_supported_version(jint version);

JNIEnv* env_of(Thread& thread);
Thread& thread_of(JNIEnv* env);

// A handle is the address of a cell that holds the object, plus its kind in these bits.
inline constexpr uintptr_t kHandleKindBits = 3;

inline Object** cell_of(jobject handle) {
  return reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(handle) & ~kHandleKindBits);
}

// Only as Java code. Null gives null, as does a cleared weak reference.
inline Object* object_of(jobject handle) { return handle != nullptr ? *cell_of(handle) : nullptr; }
inline Array* array_of(jobject handle) { return static_cast<Array*>(object_of(handle)); }
// Throws NullPointerException for null.
Class& class_of(Thread& thread, jobject mirror);

// Only as Java code. Null gives null.
jobject new_local(Thread& thread, Object* object);

// A local reference on its way out, as whichever of jobject, jclass, jstring and so on the function returns.
struct AnyHandle {
  jobject handle = nullptr;

  template <typename T>
    requires std::is_base_of_v<_jobject, T>
  operator T*() const {
    return static_cast<T*>(handle);
  }
};

namespace detail {

template <typename T>
auto to_native(Thread& thread, T value) {
  if constexpr (std::is_convertible_v<T, Object*>) {
    return AnyHandle{new_local(thread, value)};
  } else if constexpr (std::is_same_v<T, Class*>) {
    return AnyHandle{new_local(thread, value != nullptr ? value->mirror : nullptr)};
  } else {
    return value;
  }
}

// Whether `body` ran to its end. An exception that was already pending is set aside meanwhile, and stays pending
// unless there is a newer one.
template <typename Body>
bool run_guarded(Thread& thread, Body&& body) {
  wait_while_suspended(thread);
  const JavaFloatingPointScope floating_point;
  const JavaRegion region(thread);
  Object* const pending = std::exchange(thread.exception, nullptr);
  try {
    body();
  } catch (...) {
    leave_pending(thread);
    return false;
  }
  thread.exception = pending;
  return true;
}

}  // namespace detail

// Runs `body(Thread&)` as Java code and returns its result; an Object*, Array* or Class* becomes a local reference.
// If it throws, the result is zero or null and a Java exception is pending: its own, an OutOfMemoryError for
// std::bad_alloc, or an InternalError for FatalError and any other C++ exception.
template <typename Body>
auto enter(JNIEnv* env, Body&& body) {
  Thread& thread = thread_of(env);
  if constexpr (std::is_void_v<decltype(body(thread))>) {
    detail::run_guarded(thread, [&] { body(thread); });
  } else {
    decltype(detail::to_native(thread, body(thread))) result{};
    detail::run_guarded(thread, [&] { result = detail::to_native(thread, body(thread)); });
    return result;
  }
}

// For a function that gets no JNIEnv. On a thread that is not attached, `body` does not run.
template <typename Body>
auto enter(Body&& body) {
  if (Thread* thread = Thread::current()) return enter(env_of(*thread), body);
  return decltype(enter(nullptr, body))();
}

// For a `body` with no result: JNI_OK, or JNI_ERR if it threw.
template <typename Body>
jint enter_for_status(JNIEnv* env, Body&& body) {
  Thread& thread = thread_of(env);
  return detail::run_guarded(thread, [&] { body(thread); }) ? JNI_OK : JNI_ERR;
}

}  // namespace craton::vm::jni
