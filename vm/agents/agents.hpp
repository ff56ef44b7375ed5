#pragma once

#include "support/result.hpp"
#include "vm/runtime/options.hpp"
#include "vm/runtime/thread.hpp"

// Agents are libraries that use JVMTI. The JDK's libinstrument runs those written in Java, and its libjdwp serves a
// debugger.
namespace craton::vm::agents {

// Those of the options. Before any class is loaded.
Result<void> load();
// Once the class library is up. It runs each `premain`, and may wait for a debugger.
void start(Thread& thread);
// Into a running VM. Returns what the library's Agent_OnAttach does.
Result<int> attach(Thread& thread, const AgentLibrary& agent);

// A new jvmtiEnv, which is never freed. Null if there is no memory.
void* new_environment() noexcept;

}  // namespace craton::vm::agents
