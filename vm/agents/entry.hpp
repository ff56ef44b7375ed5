#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <optional>
#include <ranges>

#include "vm/agents/environment.hpp"
#include "vm/jni/entry.hpp"
#include "vm/reflection/members.hpp"
#include "vm/threads/safepoint.hpp"

// How an agent enters the VM. Most of JVMTI's functions are written as
//
//   void get_class_modifiers(Call& call, Class& klass, jint& result)
//
// and go into the table as `entry<get_class_modifiers>`. They run as Java code, and end early through `fail`.
namespace craton::vm::agents {

struct Failure {
  jvmtiError error;
};

[[noreturn]] inline void fail(jvmtiError error) { throw Failure{error}; }

inline void require(bool condition, jvmtiError otherwise) {
  if (!condition) fail(otherwise);
}

struct Call {
  template <typename Handle = jobject>
  Handle local(Object* object) const {
    return static_cast<Handle>(jni::new_local(thread, object));
  }
  jclass local(const Class& klass) const { return local<jclass>(klass.mirror); }

  Environment& env;
  Thread& thread;
};

// These give memory that the agent deallocates.
char* copy_text(std::string_view text);
char* copy_generic_signature(jdk::Declaration declaration);  // Null if it has none.

template <typename Range, typename T, typename Convert = std::identity>
void copy_list(const Range& range, jint& count, T*& result, Convert convert = {}) {
  count = static_cast<jint>(std::ranges::size(range));
  result = static_cast<T*>(std::calloc(count + 1, sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
  require(result != nullptr, JVMTI_ERROR_OUT_OF_MEMORY);
  std::ranges::transform(range, result, convert);
}

// An ID means whatever code the declared method has now, unless it is that of an obsolete record.
jmethodID id_of(const Method& method);
Method& method_of(jmethodID id);
Class& class_of(jclass handle);

// A living thread that is the caller, or that stays as it is because the world is stopped meanwhile.
class HeldThread {
 public:
  // Null is the caller.
  HeldThread(const Call& call, Object* thread_object);

  Thread& operator*() const { return *thread_; }
  Thread* operator->() const { return thread_; }

 private:
  std::optional<StoppedWorld> world_;
  Thread* thread_;
};

// The caller's own for null.
Object* checked_thread(const Call& call, Object* thread_object);

template <typename Body>
jvmtiError report_failure(const Body& body) try {
  body();
  return JVMTI_ERROR_NONE;
} catch (const Failure& failure) {
  return failure.error;
} catch (const std::bad_alloc&) {
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

// JVMTI has codes for failures, and leaves no exception pending.
jvmtiError enter(jvmtiEnv* env, const std::function<void(Call&)>& body);

namespace detail {

// A pointer that the function takes by reference must not be null.
template <typename Parameter, typename Argument>
Parameter from_agent(Argument argument) {
  if constexpr (std::is_same_v<Parameter, Class&>) {
    return class_of(argument);
  } else if constexpr (std::is_same_v<Parameter, Method&>) {
    return method_of(argument);
  } else if constexpr (std::is_same_v<Parameter, Field&>) {
    require(argument != nullptr, JVMTI_ERROR_INVALID_FIELDID);
    return *reinterpret_cast<Field*>(argument);
  } else if constexpr (std::is_same_v<Parameter, Object*>) {
    return jni::object_of(argument);
  } else if constexpr (std::is_reference_v<Parameter>) {
    require(argument != nullptr, JVMTI_ERROR_NULL_POINTER);
    return *argument;
  } else {
    return argument;
  }
}

template <auto Function, typename Signature = decltype(Function)>
struct Entry;

template <auto Function, typename... Parameters>
struct Entry<Function, void (*)(Call&, Parameters...)> {
  template <typename... Arguments>
  static jvmtiError run(jvmtiEnv* env, Arguments... arguments) {
    return enter(env, [&](Call& call) { Function(call, from_agent<Parameters>(arguments)...); });
  }
};

// One that takes the environment alone touches no object, and may be called on any thread, in any phase.
template <auto Function, typename... Parameters>
struct Entry<Function, void (*)(Environment&, Parameters...)> {
  template <typename... Arguments>
  static jvmtiError run(jvmtiEnv* env, Arguments... arguments) {
    return report_failure([&] { Function(Environment::of(env), from_agent<Parameters>(arguments)...); });
  }
};

template <auto Function>
struct AnyEntry {
  template <typename... Arguments>
  using Pointer = jvmtiError (*)(jvmtiEnv*, Arguments...);

  template <typename... Arguments>
  operator Pointer<Arguments...>() const {
    return Entry<Function>::template run<Arguments...>;
  }
  // For a place whose type the header may not know.
  template <typename... Arguments>
  Pointer<Arguments...> taking() const {
    return *this;
  }
};

}  // namespace detail

template <auto Function>
inline constexpr detail::AnyEntry<Function> entry;

}  // namespace craton::vm::agents
