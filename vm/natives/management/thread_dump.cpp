#include "vm/natives/management/thread_dump.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/modified_utf8.hpp"
#include "vm/heap/row_slab.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/natives/management/snapshots.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm::jdk::management {
namespace {

std::string_view name_of(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::New: return "NEW";
    case ThreadStatus::Terminated: return "TERMINATED";
    case ThreadStatus::Sleeping: return "TIMED_WAITING (sleeping)";
    case ThreadStatus::Waiting: return "WAITING (on object monitor)";
    case ThreadStatus::WaitingTimed: return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::Parked: return "WAITING (parking)";
    case ThreadStatus::ParkedTimed: return "TIMED_WAITING (parking)";
    case ThreadStatus::Blocked: return "BLOCKED (on object monitor)";
    default: return "RUNNABLE";
  }
}

std::string_view way_of_waiting(ThreadStatus status) {
  if (status == ThreadStatus::Parked || status == ThreadStatus::ParkedTimed) return "parking to wait for ";
  return status == ThreadStatus::Blocked ? "waiting to lock" : "waiting on";
}

std::string describe_lock(Object* object) {
  return fmt::format("<{:#018x}> (a {})", reinterpret_cast<uintptr_t>(object), header_of(object).klass().java_name());
}

std::string describe(const Snapshot& seen, bool with_synchronizers) {
  const std::string_view kind = is_virtual(seen.thread) ? " virtual" : is_daemon(seen.thread) ? " daemon" : "";
  std::string text = fmt::format("\"{}\" #{}{} prio={}\n   java.lang.Thread.State: {}\n", name_of_thread(seen.thread),
                                 id_of(seen.thread), kind, priority_of(seen.thread), name_of(seen.status));
  for (int32_t depth = 0; depth < std::ssize(seen.stack); ++depth) {
    text += fmt::format("\tat {}\n", describe_frame(seen.stack[depth]));
    if (depth == 0 && seen.awaited.object != nullptr)
      text += fmt::format("\t- {} {}\n", way_of_waiting(seen.status), describe_lock(seen.awaited.object));
    for (const HeldMonitor& held : seen.monitors) {
      if (held.depth == depth) text += fmt::format("\t- locked {}\n", describe_lock(held.object));
    }
  }
  if (with_synchronizers) {
    text += seen.synchronizers.empty() ? "\n   Locked ownable synchronizers:\n\t- None\n"
                                       : "\n   Locked ownable synchronizers:\n";
    for (Object* lock : seen.synchronizers) text += fmt::format("\t- {}\n", describe_lock(lock));
  }
  return text + '\n';
}

}  // namespace

std::string dump_threads_as_text(Thread& self, bool with_synchronizers) {
  std::vector<Object*> deadlocked;
  const auto select = [&] {
    deadlocked = deadlocked_threads(false);
    std::vector<const Thread*> threads;
    std::ranges::copy_if(attached_threads(), std::back_inserter(threads),
                         [](const Thread* thread) { return thread->object != nullptr; });
    return threads;
  };
  Roots roots;
  std::string dump = "Full thread dump cratonvm:\n\n";
  std::string cycles;
  for (const Snapshot& seen : take_snapshots(self, select, {kMaxBacktraceDepth, true, with_synchronizers}, roots)) {
    dump += describe(seen, with_synchronizers);
    if (std::ranges::count(deadlocked, seen.thread) == 0) continue;
    cycles += fmt::format("\"{}\":\n  waiting to lock {},\n  which is held by \"{}\"\n\n", name_of_thread(seen.thread),
                          describe_lock(seen.awaited.object), name_of_thread(seen.awaited.owner));
  }
  if (!cycles.empty()) dump += "Found one Java-level deadlock:\n=============================\n" + cycles;
  return classfile::to_standard_utf8(dump);
}

}  // namespace craton::vm::jdk::management
