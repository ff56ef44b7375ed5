#pragma once

#include "vm/runtime/thread.hpp"

namespace craton::vm {

// DestroyJavaVM: waits for the other non-daemon threads, runs the shutdown hooks, tells the offload hook and detaches
// the caller. Daemon threads stop for good at their next poll. Call it as Java code.
void stop_vm(Thread& thread);

// Runtime.halt: tells the offload hook, runs Options::on_exit and ends the process. Call it as Java code.
[[noreturn]] void halt(Thread& thread, int status);

}  // namespace craton::vm
