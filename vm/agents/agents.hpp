#pragma once

#include <jni.h>

#include "support/result.hpp"
#include "vm/runtime/thread.hpp"

// Java agents, which the JDK's libinstrument runs through JVMTI.
namespace craton::vm::agents {

// Those of the options. Before any class is loaded.
Result<void> load(JavaVM* vm);
// Once the class library is up. It runs each `premain`.
void start(Thread& thread);

bool is_jvmti_version(jint version);
// A new jvmtiEnv, which is never freed. Null if there is no memory.
void* new_environment() noexcept;

}  // namespace craton::vm::agents
