#pragma once

#include <unordered_map>
#include <vector>

#include "vm/runtime/thread.hpp"

// Which thread holds and awaits which lock. Everything here needs the world stopped, and loads and allocates nothing.
namespace craton::vm::jdk::management {

// Call it before stopping the world.
void load_lock_classes();

struct AwaitedLock {
  Object* object = nullptr;  // A monitor that the thread is entering or waiting in, or what it has parked for.
  Object* owner = nullptr;   // A java.lang.Thread.
};
AwaitedLock awaited_lock(const Thread& thread);

struct HeldMonitor {
  Object* object;
  int32_t depth;  // Of the frame that entered it.
};
// Those that synchronized methods and blocks have entered, innermost first.
std::vector<HeldMonitor> held_monitors(const Thread& thread, size_t max_depth);

// The java.util.concurrent locks that each java.lang.Thread owns. It searches the whole heap.
std::unordered_map<Object*, std::vector<Object*>> owned_synchronizers();

// The java.lang.Thread of each thread that is part of a cycle of waiting.
std::vector<Object*> deadlocked_threads(bool monitors_only);

}  // namespace craton::vm::jdk::management
