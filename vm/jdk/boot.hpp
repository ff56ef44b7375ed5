#pragma once

#include <chrono>
#include <string_view>

#include "support/result.hpp"
#include "vm/runtime/options.hpp"

// The life of the one VM of a process.
namespace craton::vm {

class Thread;

// Starts the VM. The calling thread becomes Java's "main", and returns running as Java code: see
// attach_current_thread. A process gets one attempt that has gone past the checks of the JDK and the options.
Result<Thread*> start_vm(Options options);

std::chrono::steady_clock::time_point start_time();

// DestroyJavaVM: waits for the other non-daemon threads, runs the shutdown hooks, tells the offload hook and detaches
// the caller. Daemon threads stop for good at their next poll. Call it as Java code.
void stop_vm(Thread& thread);

// Runtime.halt: tells the offload hook, runs Options::on_exit and ends the process. Call it as Java code.
[[noreturn]] void halt(Thread& thread, int status);

// Prints the message, runs Options::on_abort and aborts. Only for faults that leave no way to go on.
[[noreturn]] void abort_vm(std::string_view message);

// Runs Options::on_exit.
void tell_host_of_exit(int status) noexcept;

}  // namespace craton::vm
