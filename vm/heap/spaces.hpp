#pragma once

#include <functional>
#include <mutex>

#include "vm/heap/block_space.hpp"
#include "vm/heap/heap.hpp"
#include "vm/heap/large_space.hpp"
#include "vm/heap/row_slab.hpp"
#include "vm/heap/sizing.hpp"
#include "vm/heap/statistics.hpp"

// What the allocator and the collector share. The caller holds the lock, or has stopped the world.
namespace craton::vm {

struct Heap {
  // What a collection has found.
  struct Marking {
    Collection kind;
    std::chrono::steady_clock::time_point start;
    size_t marked_bytes;  // Anew, and outside slabs.
    size_t threads;
  };

  Heap(size_t initial, size_t limit);

  size_t committed_in_mappings() const { return large.committed() + slabs.committed(); }
  size_t committed() const { return blocks.committed() + committed_in_mappings(); }
  size_t room() const { return ceiling - committed(); }
  // The limit is on the size of the objects. What they waste between them only moves the ceiling.
  bool admits(size_t bytes) const { return live + allocated + bytes <= limit + grace; }
  size_t room_for_blocks() const { return room() - std::min(room(), reserve); }

  bool is_marked(Object* object) const {
    if (blocks.contains(object)) return blocks.is_marked(object);
    RowSlab* const slab = RowSlab::containing(object);
    return slab != nullptr ? slab->is_marked(object) : LargeSpace::is_marked(object);
  }
  // Whether it has yet to be scanned. A row of a slab never has: it refers to nothing.
  bool mark(Object* object, bool is_shared) const {
    if (blocks.contains(object)) [[likely]] {
      return blocks.mark(object, is_shared);
    }
    return mark_in_mappings(object);
  }
  static bool mark_in_mappings(Object* object);
  // The same for concurrent marking, which passes young objects by. Java may be running.
  bool is_traced(Object* object) const;
  bool trace(Object* object) const {
    return blocks.contains(object) ? blocks.trace(object) : trace_in_mappings(object);
  }
  static bool trace_in_mappings(Object* object);
  // The array with a mapping of its own, or the row of a slab, that an arbitrary address points into, or null.
  Object* find_in_mappings(const void* address) const {
    RowSlab* const slab = RowSlab::containing(address);
    return slab != nullptr ? slab->find(address) : large.find(address);
  }

  bool has_budget() const { return allocated < budget; }
  void note_taken(size_t bytes);

  // Leaves only the traced objects marked, and none traced.
  void keep_traced_marks();
  void forget_marks();
  // Frees what is unmarked, and plans the next collection. Returns the totals of this one's kind.
  const CollectionTotals& sweep(const Marking& marking);
  // Whether the next collection must free old objects with no concurrent marking to build on.
  bool needs_full_collection() const {
    return !is_marking_concurrently && sizing.need() == Sizing::Need::FullCollection;
  }
  // Does all that it can to make room for that many bytes, after a full collection.
  void squeeze(size_t bytes);
  // After a sweep: what holds no object, and is not about to be refilled.
  size_t wasted() const { return committed() - std::min(committed(), live + blocks.roomy_bytes()); }

  // As Java is told it.
  HeapUsage measure();

  std::mutex mutex;
  BlockSpace blocks;
  LargeSpace large;
  SlabSpace slabs;
  Sizing sizing;
  const size_t limit;
  std::atomic<size_t> smallest_paged = BlockSpace::kLargeObjectSize;
  // What the objects may take beyond the limit after an OutOfMemoryError, so that its handler can run.
  static constexpr size_t kGrace = size_t{256} << 10;
  size_t grace = 0;
  size_t ceiling;  // The most that may be committed until the next full collection.
  // Room that blocks leave until the next collection. Survivors in all of them would leave none for a large array.
  size_t reserve;
  Thrift thrift;
  bool is_marking_concurrently = false;
  size_t marked_bytes = 0;  // Outside slabs.
  size_t live = 0;          // After the last collection.
  size_t allocated = 0;     // Since then.
  size_t budget;            // For that.
  CollectionTotals young;
  CollectionTotals full;
  HeapUsage peak;  // Brought up to date before usage falls, and when it is read.
};

[[gnu::visibility("hidden")]] extern Heap* heap;

inline bool is_unmarked(Object* object) { return !heap->is_marked(object); }
inline bool is_untraced(Object* object) { return !heap->is_traced(object); }

// An object without a finalizer, or an array of that length. It fails only if the system has no memory.
Object* allocate_beyond_limit(Thread& thread, Class& klass, int32_t length = 0);

// Brings the next collection nearer, for memory outside the heap that it may free. It takes the lock.
void charge_to_budget(size_t bytes);

// The objects of make_permanent and of every GlobalRoot.
void visit_global_roots(const std::function<void(Object*)>& visit);

}  // namespace craton::vm
