#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "vm/jdk/releases.hpp"

// The binary interface between the VM and the JDK's libmanagement, which stands behind every platform MXBean. The JDK
// ships no header for it.
namespace craton::vm::jdk::management {

// Positions in the table of functions, as JDK 17 has it.
enum class Entry : uint8_t {
  Version = 2,
  OptionalSupport,
  ThreadInfo,
  MemoryPools,
  MemoryManagers,
  PoolUsage,
  PeakPoolUsage,
  MemoryUsage = 11,
  LongAttribute,
  BoolAttribute,
  SetBoolAttribute,
  MonitorDeadlocks = 16,
  VmFlags = 19,
  ResetStatistic = 21,
  PoolUsageAfterCollection = 24,
  CollectionAttributes,
  LastCollection,
  ThreadTime,
  ThreadTimes,
  DumpHeap,
  Deadlocks,
  DumpThreads = 33,
  SetCollectionNotifications,
};

class Table {
 public:
  template <typename Function>
  explicit Table(Function* otherwise) {
    entries_.fill(reinterpret_cast<void*>(otherwise));
  }

  template <typename Function>
  void set(Entry entry, Function* function) {
    // JDK 21 inserted one.
    const bool has_moved = since(21) && entry > Entry::PeakPoolUsage;
    entries_[static_cast<size_t>(entry) + (has_moved ? 1 : 0)] = reinterpret_cast<void*>(function);
  }

 private:
  std::array<void*, 41> entries_{};
};

void add_memory_entries(Table& table);
void add_thread_entries(Table& table);

// Milliseconds since the VM started.
int64_t uptime_at(std::chrono::steady_clock::time_point time);

}  // namespace craton::vm::jdk::management
