#pragma once

#include <vector>

#include <array>
#include "vm/jni/entry.hpp"
#include "vm/jni/local_references.hpp"

// What the files of this folder share.
namespace craton::vm::jni {

struct Env : JNIEnv {
  Env(Thread& owner, JavaVM* vm);

  Thread* thread;
  JavaVM* vm;
  LocalReferences locals;
  std::vector<Object*> monitors;  // Entered with MonitorEnter, and to be left when the thread detaches.
};

// An ID is the address of the member's record.
inline jmethodID id_of(Method& method) { return reinterpret_cast<jmethodID>(&method); }
inline jfieldID id_of(Field& field) { return reinterpret_cast<jfieldID>(&field); }
inline Method& member_of(jmethodID id) { return *reinterpret_cast<Method*>(id); }
inline Field& member_of(jfieldID id) { return *reinterpret_cast<Field*>(id); }

// Between JNI's values and the VM's, as Java code. Any boolean but zero is true.
Slot to_slot(Type type, jvalue value);
jvalue to_jvalue(Thread& thread, Type type, Slot value);

// The member of a jvalue that has the type T. Every member starts at the union's first byte.
template <typename T>
T& member_as(jvalue& value) {
  return reinterpret_cast<T&>(value);
}

// C strings that JNI allows to be null.
inline std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

// The functions that came after JDK 17 are set by position, because the jni.h of the build may lack them.
struct FunctionTable : JNINativeInterface_ {
  enum class Newer : uint8_t { IsVirtualThread = 234, GetStringUTFLengthAsLong };

  template <typename Function>
  void set(Newer position, Function* function) {
    reinterpret_cast<Function**>(this)[static_cast<size_t>(position)] = function;
  }

  std::array<void*, 2> room_for_newer;
};

// Each fills in one topic of the table.
void add_array_functions(FunctionTable& table);
void add_buffer_functions(FunctionTable& table);
void add_call_functions(FunctionTable& table);
void add_class_functions(FunctionTable& table);
void add_exception_functions(FunctionTable& table);
void add_field_functions(FunctionTable& table);
void add_native_binding_functions(FunctionTable& table);
void add_reference_functions(FunctionTable& table);
void add_string_functions(FunctionTable& table);
void add_thread_functions(FunctionTable& table);

// The function that implements a native method. Throws UnsatisfiedLinkError.
void* find_native_function(Thread& thread, const Method& method);

}  // namespace craton::vm::jni
