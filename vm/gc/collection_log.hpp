#pragma once

#include "vm/heap/statistics.hpp"
#include "vm/runtime/hooks.hpp"

// The last few collections, for a thread that reports them.
namespace craton::vm {

struct LoggedCollection {
  bool is_full = false;
  bool is_remark = false;      // A full one that has finished concurrent marking.
  bool was_requested = false;  // By the program.
  uint64_t number = 0;         // From 1, among those of its kind.
  CollectionRecord record;
};

// It also prints the line of -verbose:gc.
void log_collection(const LoggedCollection& collection);

uint64_t logged_collections();
// Waits for the one at `position`, or takes the oldest that is still known, and moves past it.
LoggedCollection await_collection(Thread& thread, uint64_t& position);

}  // namespace craton::vm
