// The pending exception.
#include "vm/runtime/exceptions.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "classfile/modified_utf8.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jni/env.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jni {
namespace {

constinit const KnownMethod kPrintStackTrace{"java/lang/Throwable", "printStackTrace", "()V"};

jint throw_handle(JNIEnv* env, jthrowable throwable) {
  Thread& thread = thread_of(env);
  const JavaRegion region(thread);
  if (!is_instance(object_of(throwable), *kThrowableClass)) return JNI_ERR;
  thread.exception = object_of(throwable);
  return JNI_OK;
}

jthrowable exception_occurred(JNIEnv* env) {
  Thread& thread = thread_of(env);
  Object* const pending = thread.exception;
  if (pending == nullptr) return nullptr;
  return enter(env, [&](Thread&) { return pending; });
}

void exception_clear(JNIEnv* env) {
  Thread& thread = thread_of(env);
  const JavaRegion region(thread);
  thread.exception = nullptr;
}

jboolean exception_check(JNIEnv* env) { return thread_of(env).exception != nullptr; }

jint throw_new_instance(JNIEnv* env, jclass klass, const char* text) {
  jmethodID constructor = env->GetMethodID(klass, "<init>", text != nullptr ? "(Ljava/lang/String;)V" : "()V");
  if (constructor == nullptr) return JNI_ERR;
  jstring message = env->NewStringUTF(text);
  if (message == nullptr && text != nullptr) return JNI_ERR;
  auto* throwable = static_cast<jthrowable>(env->NewObject(klass, constructor, message));
  const jint status = throw_handle(env, throwable);
  env->DeleteLocalRef(throwable);
  env->DeleteLocalRef(message);
  return status;
}

void exception_describe(JNIEnv* env) {
  Object* const pending = thread_of(env).exception;
  if (pending == nullptr) return;
  enter(env, [&](Thread& thread) {
    const std::string name = classfile::to_standard_utf8(jdk::name_of(thread));
    std::fprintf(stderr, "Exception in thread \"%s\" ", name.c_str());
    kPrintStackTrace.call_virtual(thread, pending);
  });
  exception_clear(env);
}

void fatal_error(JNIEnv* /*env*/, const char* message) {
  abort_vm(fmt::format("FATAL ERROR in native method: {}", or_empty(message)));
}

}  // namespace

void add_exception_functions(FunctionTable& table) {
  table.Throw = throw_handle;
  table.ThrowNew = throw_new_instance;
  table.ExceptionOccurred = exception_occurred;
  table.ExceptionCheck = exception_check;
  table.ExceptionClear = exception_clear;
  table.ExceptionDescribe = exception_describe;
  table.FatalError = fatal_error;
}

}  // namespace craton::vm::jni
