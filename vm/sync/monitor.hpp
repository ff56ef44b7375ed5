#pragma once

#include "vm/runtime/thread.hpp"

// Java's monitors. All but entering throw IllegalMonitorStateException for a thread that is not the owner.
namespace craton::vm {

void monitor_enter(Thread& thread, Object* object);
// With only Java on the stack above it, a virtual thread can leave its carrier while it waits.
void monitor_enter_for_bytecode(Thread& thread, Object* object);
void monitor_exit(Thread& thread, Object* object);
bool try_monitor_exit(const Thread& thread, Object* object);         // False instead of the exception.
void monitor_wait(Thread& thread, Object* object, Timeout timeout);  // Throws InterruptedException.
void monitor_notify(Thread& thread, Object* object);
void monitor_notify_all(Thread& thread, Object* object);

// Null if it is free. About another thread, this is reliable only while the world is stopped.
Thread* monitor_owner(Object* object);

// For the collector, after marking: frees the monitors of dead objects, and those that nobody is using.
void deflate_monitors(bool (*is_dead)(Object*));

class MonitorLock {
 public:
  MonitorLock(Thread& thread, Object* object) : thread_(thread), object_(object) { monitor_enter(thread, object); }
  MonitorLock(const MonitorLock&) = delete;
  MonitorLock& operator=(const MonitorLock&) = delete;
  ~MonitorLock();

 private:
  Thread& thread_;
  Object* object_;
};

}  // namespace craton::vm
