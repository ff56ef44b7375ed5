#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "vm/heap/heap.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/natives/management/locks.hpp"

// Threads as they stood at one moment.
namespace craton::vm::jdk::management {

// Keeps what was seen with the world stopped alive while it is turned into Java objects.
class Roots {
 public:
  void keep(Object* object) {
    if (object != nullptr) roots_.emplace_back(object);
  }

 private:
  std::deque<GlobalRoot> roots_;
};

struct Snapshot {
  Object* thread = nullptr;
  Object* carrier = nullptr;  // The platform thread that runs it, if one does.
  ThreadStatus status = ThreadStatus::New;
  bool is_in_native = false;
  int64_t times_blocked = 0;
  int64_t times_waited = 0;
  AwaitedLock awaited;
  std::vector<StackEntry> stack;
  std::vector<HeldMonitor> monitors;
  std::vector<Object*> synchronizers;
};

struct Detail {
  size_t max_depth;
  bool with_monitors;
  bool with_synchronizers;
};

// `select` runs with the world stopped. A null among its threads gets an empty snapshot.
std::vector<Snapshot> take_snapshots(Thread& self, const std::function<std::vector<const Thread*>()>& select,
                                     Detail detail, Roots& roots);

}  // namespace craton::vm::jdk::management
