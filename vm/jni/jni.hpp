#pragma once

#include <jni.h>

#include <functional>

#include "vm/runtime/class.hpp"

// What the rest of the VM needs of JNI.
namespace craton::vm::jni {

struct Env;

// A thread's JNIEnv and local references. Both run as Java code, and allocate no Java object.
Env* create_env(Thread& thread, JavaVM* vm);
void destroy_env(Env* env);
// An OS thread keeps one JNIEnv, whichever continuation it runs.
void lend_env(Env& env, Thread& thread);

// Calls a native method, looking its function up on first use. The caller has pushed its frame and, if it is
// synchronized, holds its monitor. An exception that it leaves pending is thrown.
Slot call_native(Thread& thread, Method& method, const Slot* arguments);

// For the collector, with the world stopped.
void visit_local_references(Env& env, const std::function<void(Object*)>& visit);
void visit_global_references(const std::function<void(Object*)>& visit);
void clear_weak_references(bool (*is_dead)(Object*));
void forget_native_call(Method& method);

}  // namespace craton::vm::jni
