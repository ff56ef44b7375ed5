#include "vm/agents/entry.hpp"

#include <cstring>

#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/loader.hpp"

namespace craton::vm::agents {
namespace {

constinit const KnownClass kThread{"java/lang/Thread"};
constinit const KnownClass kOutOfMemoryError{"java/lang/OutOfMemoryError"};

constexpr uintptr_t kObsolete = 1;

}  // namespace

char* copy_text(std::string_view text) {
  char* const copy = strndup(text.empty() ? "" : text.data(), text.size());
  require(copy != nullptr, JVMTI_ERROR_OUT_OF_MEMORY);
  return copy;
}

char* copy_generic_signature(jdk::Declaration declaration) {
  const std::optional<std::string_view> signature = declaration.generic_signature();
  return signature ? copy_text(*signature) : nullptr;
}

jmethodID id_of(const Method& method) {
  if (method.is_obsolete()) return reinterpret_cast<jmethodID>(reinterpret_cast<uintptr_t>(&method) | kObsolete);
  return reinterpret_cast<jmethodID>(&method.declared());
}

Method& method_of(jmethodID id) {
  const auto bits = reinterpret_cast<uintptr_t>(id);
  auto* const method = reinterpret_cast<Method*>(bits & ~kObsolete);
  require(method != nullptr && !method->holder->loader->is_unloaded(), JVMTI_ERROR_INVALID_METHODID);
  return (bits & kObsolete) != 0 ? *method : method->current();
}

Class& class_of(jclass handle) {
  require(is_instance(jni::object_of(handle), *kClassClass), JVMTI_ERROR_INVALID_CLASS);
  return Class::of_mirror(jni::object_of(handle));
}

Object* checked_thread(const Call& call, Object* thread_object) {
  if (thread_object == nullptr) thread_object = jdk::owner_of(call.thread);
  require(is_instance(thread_object, *kThread), JVMTI_ERROR_INVALID_THREAD);
  return thread_object;
}

HeldThread::HeldThread(const Call& call, Object* thread_object) : thread_(&call.thread) {
  if (thread_object == nullptr || thread_object == jdk::owner_of(call.thread)) return;
  checked_thread(call, thread_object);
  world_.emplace(call.thread);
  thread_ = jdk::thread_of(thread_object);
  require(thread_ != nullptr, JVMTI_ERROR_THREAD_NOT_ALIVE);
}

jvmtiError enter(jvmtiEnv* env, const std::function<void(Call&)>& body) {
  Thread* const own = Thread::current();
  if (phase != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  if (own == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  return jni::enter(jni::env_of(*own), [&](Thread& thread) {
    Call call{Environment::of(env), thread};
    try {
      return report_failure([&] { body(call); });
    } catch (const JavaThrow&) {
      return is_instance(take_exception(thread), *kOutOfMemoryError) ? JVMTI_ERROR_OUT_OF_MEMORY : JVMTI_ERROR_INTERNAL;
    } catch (const FatalError&) {
      return JVMTI_ERROR_INTERNAL;
    }
  });
}

}  // namespace craton::vm::agents
