#include "offload-cache/objects/table_cache.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "vm/heap/collection_count.hpp"

namespace craton::offload {
namespace {

constexpr size_t kFewestPositions = 16;
constexpr size_t kMostPositions = size_t{1} << 23;  // In all tables together.
constexpr size_t kMostOverlaps = 32;
constexpr size_t kPositionsPerComparison = 256;
constexpr size_t kPositionsPerTask = 16'384;
constexpr size_t kFewestTasks = 8;

struct Cache {
  struct Entry {
    TableKey key;
    Table table;
  };

  void drop_if_collected() {
    const uint64_t now = vm::collection_count();
    if (std::exchange(collections, now) != now) std::ranges::fill(entries, Entry{});
  }

  std::mutex mutex;
  uint64_t collections = 0;
  std::array<Entry, 32> entries;
  size_t next = 0;  // To be replaced, if none is free.
};
Cache& cache = *new Cache;

std::atomic<uint64_t> serials = 0;

}  // namespace

std::optional<bool> TableFacts::overlaps(uint64_t serial_of_other) const {
  const auto known = std::ranges::find(known_overlaps, serial_of_other, &std::pair<uint64_t, bool>::first);
  return known != known_overlaps.end() ? std::optional(known->second) : std::nullopt;
}

void TableFacts::note_overlap(uint64_t serial_of_other, bool overlaps) {
  if (known_overlaps.size() == kMostOverlaps) known_overlaps.erase(known_overlaps.begin());
  known_overlaps.emplace_back(serial_of_other, overlaps);
}

TableUpdate::TableUpdate(const TableKey& key) {
  if (key.positions >= kFewestPositions) {
    const std::scoped_lock lock(cache.mutex);
    cache.drop_if_collected();
    auto* const known = std::ranges::find(cache.entries, key, &Cache::Entry::key);
    if (known != cache.entries.end()) table_ = std::exchange(*known, {}).table;
  }
  if (!table_.members.empty()) return;
  table_.members.resize(key.positions);
  changes_ = kMostMoves + 1;
}

void TableUpdate::replace(size_t position, vm::Object* member) {
  if (changes_ < kMostMoves) {
    gone_[changes_] = table_.members[position];
    come_[changes_] = member;
  }
  // Where the nulls are is a fact too.
  changes_ += member == nullptr ? kMostMoves + 1 : 1;
  table_.members[position] = member;
}

// A long table is mostly as it was, and the cores together find that out sooner.
void TableUpdate::copy(size_t first, std::span<vm::Object* const> in_heap, ThreadPool* pool) {
  const size_t tasks = in_heap.size() / kPositionsPerTask;
  if (pool == nullptr || tasks < kFewestTasks || changes_ > kMostMoves) return copy_alone(first, in_heap);
  const auto part = [&](size_t task) { return in_heap.subspan(task * kPositionsPerTask, kPositionsPerTask); };
  std::vector<uint8_t> differs(tasks);
  pool->run(static_cast<int64_t>(tasks), [&](int64_t task) {
    const void* const own = &table_.members[first + task * kPositionsPerTask];
    differs[task] = std::memcmp(own, static_cast<const void*>(part(task).data()), part(task).size_bytes()) != 0 ? 1 : 0;
  });
  for (size_t task = 0; task < tasks; ++task) {
    if (differs[task] != 0) copy_alone(first + task * kPositionsPerTask, part(task));
  }
  copy_alone(first + tasks * kPositionsPerTask, in_heap.subspan(tasks * kPositionsPerTask));
}

// Another thread may be storing to the array. The comparison then only decides whether its old member is used.
void TableUpdate::copy_alone(size_t first, std::span<vm::Object* const> in_heap) {
  for (size_t begin = 0; begin < in_heap.size(); begin += kPositionsPerComparison) {
    const std::span part = in_heap.subspan(begin, std::min(kPositionsPerComparison, in_heap.size() - begin));
    vm::Object** const own = &table_.members[first + begin];
    if (changes_ > kMostMoves) {
      std::ranges::transform(part, own, [](vm::Object* const& place) { return vm::load_shared(place); });
    } else if (std::memcmp(own, part.data(), part.size_bytes()) != 0) {
      for (size_t i = 0; i < part.size(); ++i) set(first + begin + i, vm::load_shared(part[i]));
    }
  }
}

Table TableUpdate::finish() && {
  if (changes_ > kMostMoves || !std::ranges::is_permutation(gone_, come_)) table_.facts = {.serial = ++serials};
  return std::move(table_);
}

void remember_table(const TableKey& key, Table table) noexcept {
  if (key.positions < kFewestPositions || key.positions > kMostPositions) return;
  const std::scoped_lock lock(cache.mutex);
  cache.drop_if_collected();
  size_t positions = key.positions;
  for (Cache::Entry& entry : cache.entries) {
    if (entry.key == key || positions + entry.key.positions > kMostPositions) entry = {};
    positions += entry.key.positions;
  }
  Cache::Entry* place = std::ranges::find(cache.entries, TableKey{}, &Cache::Entry::key);
  if (place == cache.entries.end()) place = &cache.entries[cache.next++ % cache.entries.size()];
  *place = {key, std::move(table)};
}

}  // namespace craton::offload
