#include "vm/jni/env.hpp"

#include <new>

#include "vm/jni/jni.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/sync/monitor.hpp"

namespace craton::vm::jni {
namespace {

const FunctionTable kFunctions = [] {
  FunctionTable table{};
  add_array_functions(table);
  add_buffer_functions(table);
  add_call_functions(table);
  add_class_functions(table);
  add_exception_functions(table);
  add_field_functions(table);
  add_native_binding_functions(table);
  add_reference_functions(table);
  add_string_functions(table);
  add_thread_functions(table);
  return table;
}();

}  // namespace

Env::Env(Thread& owner, JavaVM* vm) : JNIEnv{&kFunctions}, thread(&owner), vm(vm) {}

Env* create_env(Thread& thread, JavaVM* vm) { return new Env(thread, vm); }

void destroy_env(Env* env) {
  for (Object* monitor : env->monitors) {
    if (monitor_owner(monitor) == env->thread) monitor_exit(*env->thread, monitor);
  }
  delete env;
}

void lend_env(Env& env, Thread& thread) { env.thread = &thread; }

JNIEnv* env_of(Thread& thread) { return thread.jni_env; }
Thread& thread_of(JNIEnv* env) { return *static_cast<Env*>(env)->thread; }

Class& class_of(Thread& thread, jobject mirror) { return Class::of_mirror(non_null(thread, object_of(mirror))); }

Slot to_slot(Type type, jvalue value) {
  switch (type) {
    case Type::Boolean: return Slot::of(value.z != 0);
    case Type::Byte: return Slot::of(value.b);
    case Type::Char: return Slot::of(value.c);
    case Type::Short: return Slot::of(value.s);
    case Type::Int: return Slot::of(value.i);
    case Type::Long: return Slot::of(value.j);
    case Type::Float: return Slot::of(value.f);
    case Type::Double: return Slot::of(value.d);
    case Type::Reference: return Slot::of(object_of(value.l));
    case Type::Void: break;
  }
  return {0};
}

jvalue to_jvalue(Thread& thread, Type type, Slot value) {
  if (type == Type::Reference) return {.l = new_local(thread, value.as<Object*>())};
  // The machine is little-endian, so the narrower members read the slot's low bytes.
  return {.j = value.as<jlong>()};
}

}  // namespace craton::vm::jni
