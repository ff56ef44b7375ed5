#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "vm/runtime/thread.hpp"

// The java.lang.Thread side of a thread.
namespace craton::vm::jdk {

// The values of Thread.threadStatus, which are JVMTI's state bits.
enum class ThreadStatus : int32_t {
  New = 0,
  Terminated = 0x002,
  Runnable = 0x005,
  Sleeping = 0x0E1,
  Waiting = 0x191,
  WaitingTimed = 0x1A1,
  Parked = 0x291,
  ParkedTimed = 0x2A1,
  Blocked = 0x401,
};

// Null unless the java.lang.Thread is alive. A virtual one must also have begun to run.
Thread* thread_of(Object* thread_object);

ThreadStatus status_of(Object* thread_object);
void set_status(Thread& thread, ThreadStatus status);

class StatusScope {
 public:
  StatusScope(Thread& thread, ThreadStatus status) : thread_(thread) {
    ++(status == ThreadStatus::Blocked ? thread.times_blocked : thread.times_waited);
    set_status(thread, status);
  }
  StatusScope(const StatusScope&) = delete;
  StatusScope& operator=(const StatusScope&) = delete;
  ~StatusScope() { set_status(thread_, ThreadStatus::Runnable); }

 private:
  Thread& thread_;
};

std::atomic_ref<bool> interrupt_flag(Thread& thread);
// Clears the flag as it throws InterruptedException.
void throw_if_interrupted(Thread& thread, std::string_view message = {});

// The java.lang.Thread whose frames these are.
Object* owner_of(const Thread& thread);
std::string name_of(const Thread& thread);
std::string name_of_thread(Object* thread_object);
bool is_daemon(Object* thread_object);
int64_t id_of(Object* thread_object);
size_t stack_size_of(Object* thread_object);  // 0 is the default.
int32_t priority_of(Object* thread_object);
Object* group_of(Object* thread_object);  // Null once it has ended.
void make_daemon(Object* thread_object);
void set_priority(Object* thread_object, int32_t priority);
// Whether an object is a virtual thread.
bool is_virtual(Object* object);
// Whether lists of all threads show it: it is a platform thread, and alive.
bool is_listed(const Thread& thread);
std::atomic<int64_t>& next_thread_id();
Object* system_thread_group();

void mark_alive(Object* thread_object, Thread& thread);
void mark_ended(Object* thread_object, ThreadStatus status);

// Makes the "system" and "main" groups.
void make_thread_groups(Thread& thread);

// The steps that give an object to a thread that Java did not start. It must be the thread's before it is constructed.
// A null group is the main one, and an empty name is generated.
Object* allocate_thread_object(Thread& thread);
void construct_thread_object(Thread& thread, std::string_view name, Object* group);
void join_thread_group(Thread& thread, Object* group);

// Calls run(). An exception is left pending.
void run_thread(Thread& thread);
// Hands a pending exception to its handler, and lets the thread leave its group.
void finish_thread(Thread& thread);

}  // namespace craton::vm::jdk
