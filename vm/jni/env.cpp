#include "vm/jni/env.hpp"

#include <new>

#include "vm/interpreter/interpreter.hpp"
#include "vm/jdk/boot.hpp"
#include "vm/jni/jni.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/monitor.hpp"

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

Env::Env(Thread& owner) : JNIEnv{&kFunctions}, thread(owner) {}

Env* create_env(Thread& thread) { return new Env(thread); }

void destroy_env(Env* env) {
  for (Object* monitor : env->monitors) {
    if (monitor_owner(monitor) == &env->thread) monitor_exit(env->thread, monitor);
  }
  delete env;
}

JNIEnv* env_of(Thread& thread) { return thread.jni_env; }
Thread& thread_of(JNIEnv* env) { return static_cast<Env*>(env)->thread; }

Class& class_of(Thread& thread, jobject mirror) { return Class::of_mirror(non_null(thread, object_of(mirror))); }

void detail::leave_pending(Thread& thread) try {
  try {
    throw;
  } catch (const JavaThrow&) {
    return;
  } catch (const std::exception& error) {
    raise_in_java(thread, error);
  }
} catch (const FatalError& error) {
  // Not even an error can be made, and C has no other way to hear of the failure.
  abort_vm(error.what());
}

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
