#include "vm/gc/collection_log.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "support/output.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

std::mutex mutex;
auto& grown = *new std::condition_variable;
constinit std::array<LoggedCollection, 64> recent;
uint64_t count = 0;

}  // namespace

void log_collection(const LoggedCollection& collection) {
  const std::scoped_lock lock(mutex);
  if (options().verbose_gc) {
    const auto& [start, end, before, after] = collection.record;
    const char* const full = collection.is_remark ? "Remark" : "Full";
    const char* const kind = collection.is_full ? full : "Young";
    print_message(stdout, "[gc] GC({}) Pause {} {}M->{}M({}M) {:.3f}ms\n", count, kind, before.used >> 20,
                  after.used >> 20, after.committed >> 20,
                  std::chrono::duration<double, std::milli>(end - start).count());
  }
  recent[count++ % recent.size()] = collection;
  grown.notify_all();
}

uint64_t logged_collections() {
  const std::scoped_lock lock(mutex);
  return count;
}

LoggedCollection await_collection(Thread& thread, uint64_t& position) {
  const SafeRegion region(thread);
  std::unique_lock lock(mutex);
  grown.wait(lock, [&] { return count > position; });
  position = std::max(position, count - std::min(count, recent.size()));
  return recent[position++ % recent.size()];
}

}  // namespace craton::vm
