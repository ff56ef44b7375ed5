#pragma once

#include "vm/runtime/class.hpp"

// What start-up needs of the natives.
namespace craton::vm::jdk {

// Each gives the natives of one topic their builtins, before any Java code runs.
void register_array_builtins();
void register_caller_builtins();
void register_class_builtins();
void register_class_loading_builtins();
void register_continuation_builtins();
void register_invocation_builtins();
void register_memory_builtins();
void register_method_handle_builtins();
void register_object_builtins();
void register_small_class_builtins();
void register_stack_walker_builtins();
void register_system_builtins();
void register_thread_builtins();
void register_throwable_builtins();
void register_unsafe_builtins();

// Native code for hot methods of the class library, with exactly the results of their bytecode.
void register_intrinsics();

// Starts the thread that hands signals to Java, unless the host keeps them. After System.initPhase1.
void start_signal_dispatcher(Thread& thread);

}  // namespace craton::vm::jdk
