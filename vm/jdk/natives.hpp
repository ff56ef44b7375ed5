#pragma once

#include "vm/runtime/class.hpp"

// What the rest of the VM needs of the class library's natives.
namespace craton::vm::jdk {

// Object, Unsafe and the other natives that no JDK library supplies. Before any Java code runs.
void register_jdk_builtins();

// Starts the thread that hands signals to Java, unless the host keeps them. After System.initPhase1.
void start_signal_dispatcher(Thread& thread);

// Fills in what a new mirror holds in fields, in the releases that do not ask for it through natives.
void complete_mirror(Class& klass);

// Between the VM's members and java.lang.reflect's Method, Constructor and Field.
Object* reflect(Thread& thread, Method& method);
Object* reflect(Thread& thread, Field& field);
Method& unreflect_method(Object* executable);
Field& unreflect_field(Object* field);

// Initialises the class and allocates an instance, unconstructed. Throws as reflection does if it can have none.
Object* instantiate(Thread& thread, Class& klass);

// A ByteBuffer over memory that it does not own.
Object* new_direct_buffer(Thread& thread, void* address, int32_t capacity);

}  // namespace craton::vm::jdk
