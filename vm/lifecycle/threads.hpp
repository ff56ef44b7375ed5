#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "vm/runtime/thread.hpp"

// Starting, attaching and ending threads.
namespace craton::vm {

// What a new thread does, as Java code. It leaves a Java exception pending.
using ThreadBody = std::function<void(Thread&)>;
// Thread.start. A stack size of 0 is the default.
void start_thread(Thread& thread, Object* thread_object, size_t stack_size, ThreadBody body);

// Attaches the calling OS thread with no java.lang.Thread yet, as start-up must.
Thread& attach_bare_thread();
// Gives it one, and makes the "system" and "main" groups.
void make_main_thread(Thread& thread);

// Attaches the calling OS thread, and makes its java.lang.Thread. It returns running as Java code, so the caller
// enters a SafeRegion, or calls leave_java, before it goes back to the host. A null group is the main one, and an
// empty name is generated. Null if the Thread could not be made.
Thread* attach_current_thread(std::string_view name, Object* group, bool daemon);
// Ends the thread as Java sees it, after handing a pending exception to its handler. Call it as Java code.
void detach_current_thread(Thread& thread);

// Of platform threads.
struct ThreadCounts {
  size_t live;
  size_t daemons;
  size_t peak;
  size_t started;
};
ThreadCounts thread_counts();
void reset_peak_thread_count();
void wait_until_last_non_daemon(Thread& thread);

}  // namespace craton::vm
