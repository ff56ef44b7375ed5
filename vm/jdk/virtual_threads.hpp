#pragma once

#include "vm/jdk/java_threads.hpp"
#include "vm/threads/continuation.hpp"

// The java.lang.VirtualThread side of a continuation. Java parks, yields and schedules by itself, and leaves it to the
// VM only to take a thread off its carrier at a monitor.
namespace craton::vm::jdk {

// Finds the fields that the rest needs, which may then neither load nor allocate. Before the first virtual thread.
void find_virtual_thread_fields(Thread& thread);

// The record of a virtual thread that has begun to run and has not ended; otherwise null.
Continuation* continuation_of(Object* virtual_thread);
// Also while it is not mounted.
ThreadStatus status_of_virtual(Object* virtual_thread);

// Null unless it is a virtual thread that can leave its carrier to wait for a monitor, which it can since JDK 24.
Continuation* as_unmountable(Thread& thread);
// It returns after `unblock`, or for no reason.
void unmount_until_unblocked(Continuation& self);
// While it still owns the monitor. Its next yield then also ends at the timeout, or an interrupt.
void prepare_to_wait(Continuation& self, Timeout timeout);
// By the monitor's owner. The waiter then waits only for `unblock`.
void note_notified(Continuation& waiter);
// It runs as Java code, but neither allocates nor stops. A thread of the JDK's does the rest.
void unblock(Object* virtual_thread);
// For that thread: waits for some, and returns the first of their list.
Object* take_threads_to_unblock(Thread& thread);

}  // namespace craton::vm::jdk
