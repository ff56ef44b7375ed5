#include "vm/heap/spaces.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>

#include "support/machine.hpp"
#include "vm/heap/cards.hpp"
#include "vm/heap/collection_count.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm {
namespace {

constexpr Thrift kWithRoomToSpare = {Thrift::kWholeCards, kBlockSize / 4};
constexpr Thrift kAmongScatteredSurvivors = {256, kBlockSize / 2};
constexpr Thrift kWhenHalfFull = {128, kBlockSize / 8};
constexpr Thrift kWhenNearlyFull = {16, kBlockSize / 8};

// A lone survivor takes a whole card. That is worth memory in proportion to what the heap uses anyway.
size_t affordable_waste(const Heap& of) {
  return std::max(of.live / 4, std::clamp(2 * of.sizing.young_budget(), size_t{32} << 20, size_t{256} << 20));
}

// Twice the limit leaves room for the unused ends of spans, and more for the gaps between them.
size_t usual_extent(size_t limit) { return 2 * limit + (size_t{64} << 20); }

// Survivors may pin every block that objects of one size have filled, and then those of each larger size. That takes a
// few times the limit at worst, which costs nothing where addresses are free.
size_t reserved_for(size_t limit) {
  const size_t ample = usual_extent(limit) + std::min(6 * limit, size_t{256} << 30);
  rlimit addresses{};
  if (getrlimit(RLIMIT_AS, &addresses) != 0 || addresses.rlim_cur != RLIM_INFINITY) return usual_extent(limit);
  std::byte* const probe = map_pages(0, align_up(ample, kHugePageSize));
  if (probe == nullptr) return usual_extent(limit);
  munmap(probe, align_up(ample, kHugePageSize));
  return ample;
}

// A thread takes a block or two however little it allocates, and many quiet ones are no reason to collect.
size_t budget_for(const Heap& of, size_t threads) {
  constexpr size_t kLeastWhenVerifying = size_t{128} << 10;
  if (options().verify_heap) return std::clamp(of.live / 4, kLeastWhenVerifying, of.sizing.young_budget());
  return of.sizing.young_budget() + threads * 2 * kBlockSize;
}

}  // namespace

Heap* heap = nullptr;

Heap::Heap(size_t initial, size_t limit)
    : blocks(reserved_for(limit)),
      sizing(initial, limit, usable_processors()),
      limit(limit),
      ceiling(limit),
      reserve(limit / 8),
      thrift(kWithRoomToSpare),
      budget(budget_for(*this, 0)) {
  const auto now = std::chrono::steady_clock::now();
  young.last = full.last = {now, now, {}, {}};
}

// Memory that is resident but holds no object counts against the limit too.
void Heap::note_taken(size_t bytes) {
  allocated += bytes;
  large.release_spares(room());
  blocks.stay_within(ceiling - committed_in_mappings() - large.spare_bytes());
}

bool Heap::mark_in_mappings(Object* object) {
  RowSlab* const slab = RowSlab::containing(object);
  if (slab != nullptr) slab->mark(object);
  return slab == nullptr && LargeSpace::mark(object);
}

bool Heap::is_traced(Object* object) const {
  if (blocks.contains(object)) return blocks.is_traced(object);
  RowSlab* const slab = RowSlab::containing(object);
  return slab != nullptr ? slab->is_traced(object) : LargeSpace::is_traced(object);
}

bool Heap::trace_in_mappings(Object* object) {
  RowSlab* const slab = RowSlab::containing(object);
  if (slab != nullptr) slab->trace(object);
  return slab == nullptr && LargeSpace::trace(object);
}

void Heap::keep_traced_marks() {
  blocks.keep_traced_marks();
  large.keep_traced_marks();
  slabs.keep_traced_marks();
  marked_bytes = 0;
}

void Heap::forget_marks() {
  blocks.forget_marks();
  large.forget_marks();
  slabs.forget_marks();
  marked_bytes = 0;
}

const CollectionTotals& Heap::sweep(const Marking& marking) {
  const bool is_full = marking.kind != Collection::Young;
  const HeapUsage before = measure();
  const size_t was_allocated = std::exchange(allocated, 0);
  marked_bytes += marking.marked_bytes;
  const size_t old_extent = committed() - std::min(committed(), was_allocated);
  if (is_full) {
    const bool stays_scattered = thrift.smallest_hole != Thrift::kWholeCards &&
                                 old_extent > marked_bytes + slabs.committed() + affordable_waste(*this);
    thrift = stays_scattered ? kAmongScatteredSurvivors : kWithRoomToSpare;
  }
  if (old_extent > limit / 2 && thrift.smallest_hole > kWhenHalfFull.smallest_hole) thrift = kWhenHalfFull;
  large.sweep(2 * sizing.young_budget());
  slabs.sweep();
  blocks.sweep(is_full, thrift);
  live = marked_bytes + slabs.committed();
  if (live + kGrace < limit) grace = 0;
  if (thrift.smallest_hole == Thrift::kWholeCards && wasted() > affordable_waste(*this)) {
    thrift = kAmongScatteredSurvivors;
  }
  if (is_full) {
    ceiling = std::max(limit, committed());
    if (room() + blocks.offered_bytes() < limit / 8) squeeze(0);
  }

  size_t primitive = large.committed() + slabs.committed();
  large.for_each_marked_array_of_references([&](Array* array) { primitive -= LargeSpace::pages_of(array).size(); });
  const auto end = std::chrono::steady_clock::now();
  sizing.learn({is_full, end - marking.start, end - std::max(young.last.end, full.last.end), was_allocated, live,
                std::min(room() + blocks.offered_bytes(), limit - std::min(limit, live)), wasted(), primitive});
  budget = budget_for(*this, marking.threads);
  reserve = ceiling > limit ? 0 : std::min(limit / 8, (room() + blocks.offered_bytes()) / 4);
  if (is_full) blocks.release_free_blocks(std::min(budget + sizing.old_budget() / 2, room()));

  CollectionTotals& totals = is_full ? full : young;
  totals.last = {marking.start, std::chrono::steady_clock::now(), before, measure()};
  totals.time += totals.last.end - marking.start;
  ++totals.count;
  return totals;
}

// Objects never move, so some holes are of no use. Those stop counting against the limit, an eighth of it at a time.
void Heap::squeeze(size_t bytes) {
  if (allocated > 0) return;  // The collection has failed, and a sweep would free what is young.
  reserve = 0;
  const Thrift wanted = bytes < kWhenHalfFull.smallest_hole ? kWhenNearlyFull : kWhenHalfFull;
  if (wanted.smallest_hole < thrift.smallest_hole) {
    thrift = wanted;
    blocks.sweep(true, thrift);
  }
  if (bytes > room()) blocks.release_holes();
  const size_t ample = committed() + bytes + limit / 8;
  ceiling = std::max(ceiling, std::min(ample, limit + grace + (committed() - live)));
}

HeapUsage Heap::measure() {
  const size_t used = std::min(limit, live + allocated);
  const HeapUsage usage{used, std::min(limit, std::max({used, committed(), live + budget}))};
  peak = {std::max(peak.used, usage.used), std::max(peak.committed, usage.committed)};
  return usage;
}

void create_heap(size_t initial, size_t limit) {
  heap = new Heap(initial, limit);
  create_card_table(usual_extent(limit));
}

void charge_to_budget(size_t bytes) {
  const std::scoped_lock lock(heap->mutex);
  heap->budget -= std::min(heap->budget, bytes);
}

uint64_t collection_count() { return heap->young.count + heap->full.count; }

HeapStatistics heap_statistics() {
  const std::scoped_lock lock(heap->mutex);
  const HeapUsage usage = heap->measure();
  return {usage, heap->peak, heap->limit, heap->young, heap->full};
}

void reset_peak_heap_usage() {
  const std::scoped_lock lock(heap->mutex);
  heap->peak = {};
}

void for_each_instance(const Class& klass, const std::function<void(Object*)>& visit) {
  const auto filter = [&](Object* object) {
    if (is_instance(object, klass)) visit(object);
  };
  heap->blocks.for_each_marked_object(filter);
  heap->blocks.for_each_young_object(filter);
}

}  // namespace craton::vm
