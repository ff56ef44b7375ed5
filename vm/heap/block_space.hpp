#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "vm/heap/block.hpp"
#include "vm/heap/heap.hpp"

namespace craton::vm {

// Which holes are worth using. Small ones send a thread to the slow path often, and among many old objects the stores
// to young ones make the collector scan the old.
struct Thrift {
  // With this size the holes are whole cards, so that young objects share none with old ones.
  static constexpr uint16_t kWholeCards = size_t{1} << CardTable::kShift;

  uint16_t smallest_hole;
  uint16_t least_free_bytes;  // A block with less is *crowded*: it is taken only when there is no empty one.
};

// The contiguous part of the heap, for objects smaller than kLargeObjectSize. The caller holds the heap's lock, or has
// stopped the world, unless a function says otherwise.
//
// An old object has a mark at its first granule, which stays until the next full collection. Young objects lie end to
// end in the memory that has been handed out since the last collection, and are found by walking it.
// Concurrent marking has a second mark for old objects: those that it has found are *traced*.
class BlockSpace {
 public:
  static constexpr size_t kLargeObjectSize = size_t{1} << 20;
  // Two such arrays fit in a block, coloured. A larger object gets a span.
  static constexpr size_t kLargestSharingObject = kBlockSize / 2 - 128;

  struct TakenBlock {
    std::byte* start = nullptr;
    size_t free_bytes = 0;
  };

  explicit BlockSpace(size_t reserved_bytes);

  // What a span of that size adds to committed().
  static size_t span_footprint(size_t bytes) { return align_up(bytes, 4096); }
  size_t committed() const { return committed_; }
  size_t offered_bytes() const { return offered_bytes_; }
  // The part of that in blocks which are refilled before an empty one is taken.
  size_t roomy_bytes() const { return roomy_bytes_; }

  // A block with a hole of that size, which adds at most `room` to committed(). It is the caller's until the next
  // collection.
  TakenBlock take_block(size_t bytes, size_t room);
  // Where the object goes, not zeroed, or null.
  std::byte* take_span(size_t bytes);

  // For the thread that has taken the block; these three need no lock. A hole is empty if there is none of that size.
  std::span<std::byte> first_hole(std::byte* from, size_t bytes) const;
  std::span<std::byte> hole_after(std::byte* hole_end, size_t bytes) const {
    return reinterpret_cast<uintptr_t>(hole_end) % kBlockSize == 0 ? std::span<std::byte>()
                                                                   : first_hole(hole_end, bytes);
  }
  // Zeroes part of a hole, for young objects.
  void hand_out(std::span<std::byte> memory) const;

  bool contains(const void* address) const { return offset_of(address) < size_; }
  // Visits the objects that arbitrary addresses inside this space point into. They must be sorted.
  void find_objects(std::span<const std::byte* const> addresses,
                    const std::function<void(size_t, Object*)>& visit) const;
  void for_each_marked_object(const std::function<void(Object*)>& visit) const;
  void for_each_young_object(const std::function<void(Object*)>& visit) const;

  bool is_marked(const Object* object) const { return marks_.test(granule_of(object)); }
  // Whether it was unmarked. `is_shared` says whether other threads may be marking.
  bool mark(const Object* object, bool is_shared) const {
    const size_t granule = granule_of(object);
    if (marks_.test(granule)) return false;
    if (is_shared) return marks_.set_atomically(granule);
    marks_.set(granule);
    return true;
  }

  bool is_traced(const Object* object) const { return traced_.test(granule_of(object)); }
  // Whether it is old and was untraced. Java may be running.
  bool trace(const Object* object) const {
    const size_t granule = granule_of(object);
    return !traced_.test(granule) && marks_.test(granule) && traced_.set_atomically(granule);
  }

  // Each stretch of dirty cards in one block on which an old object may lie.
  void for_each_dirty_stretch(const std::function<void(std::span<std::byte>)>& visit) const;
  // Those that overlap such cards. Other threads may be marking.
  template <typename Visit>
  void for_each_old_object(std::span<std::byte> cards, const Visit& visit) const {
    for_each_on_cards(cards, marks_, &young_, visit);
  }
  // Likewise, and Java may be running.
  template <typename Visit>
  void for_each_traced_object(std::span<std::byte> cards, const Visit& visit) const {
    for_each_on_cards(cards, traced_, nullptr, visit);
  }
  // Starts to fetch their headers. Survivors lie far apart, so each is a cache miss.
  void prefetch_old_objects(std::span<std::byte> cards) const;

  // Leaves only the traced objects marked, and none traced.
  void keep_traced_marks();
  void forget_marks();
  // Frees what is unmarked. Only the blocks that were taken since the last collection can have changed, unless
  // `sweeps_all`.
  void sweep(bool sweeps_all, Thrift thrift);
  // Gives free blocks back to the system, but for the first `kept_bytes`.
  void release_free_blocks(size_t kept_bytes);
  // Gives back the whole pages in holes, after a sweep. They no longer count as committed.
  void release_holes();
  // Gives back enough of what holds no object for the space to occupy at most `bytes`, which is at least committed().
  void stay_within(size_t bytes);

 private:
  enum class Use : uint8_t { Released, Free, Taken };

  size_t offset_of(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
  }
  size_t granule_of(const void* address) const { return offset_of(address) / kGranule; }
  std::byte* address_of(size_t granule) const { return base_ + granule * kGranule; }
  Object* object_at(size_t granule) const { return reinterpret_cast<Object*>(address_of(granule)); }
  size_t end_of_object_at(size_t granule) const { return granule + size_in_bytes(object_at(granule)) / kGranule; }

  Block& block_of(const void* address) const { return blocks_[offset_of(address) / kBlockSize]; }
  static const Block& head_of(const Block& block) { return *(&block - block.blocks_after_head); }
  std::byte* start_of(const Block& block) const { return base_ + (&block - blocks_) * kBlockSize; }
  size_t first_granule(const Block& block) const { return granule_of(start_of(block)); }
  size_t end_granule(const Block& block) const { return first_granule(block) + kBlockSize / kGranule; }
  Object* object_of_span(const Block& head) const {
    return reinterpret_cast<Object*>(start_of(head) + head.object_offset);
  }
  template <typename Visit>
  void for_each_taken_block(const Visit& visit) const;
  template <typename Visit>
  void for_each_on_cards(std::span<std::byte> cards, const Bitmap& starts, const Bitmap* excluded,
                         const Visit& visit) const;

  Block* take_blocks(size_t count, size_t& rover);
  size_t find_old(const Block& block, size_t granule) const;
  size_t find_young(const Block& block, size_t granule, size_t& walked_to) const;
  size_t next_young(size_t granule) const;
  void free_blocks(const Block& head);
  void find_free_cards(Block& block, uint64_t candidates) const;
  void find_holes(Block& block) const;
  bool fill_holes_with_survivors(const Block& block) const;
  void measure_holes(Block& block) const;
  void sweep_block(Block& block, bool sweeps_all, Thrift thrift);
  void release_unused_end(const Block& span) const;
  void start_trimming();

  size_t size_;
  std::byte* base_;
  Block* blocks_;
  Bitmap marks_;
  Bitmap traced_;
  Bitmap young_;           // Every granule that has been handed out since the last collection, outside spans.
  Bitmap holes_;           // Every granule of a hole, as of the last collection, unless holes are whole cards.
  std::vector<Use> uses_;  // Up to the highest block that was ever taken.
  size_t committed_ = 0;
  size_t offered_bytes_ = 0;
  size_t roomy_bytes_ = 0;
  size_t free_blocks_ = 0;  // Those that are not released.
  // Once it has reached past its share of the limit, the space does without huge pages and the unused ends of spans.
  bool is_trimming_ = false;
  // Searches go on from where the last one ended, until the next collection.
  size_t block_rover_ = 0;
  size_t span_rover_ = 0;
  OfferedBlocks roomy_;
  OfferedBlocks crowded_;
};

template <typename Visit>
void BlockSpace::for_each_on_cards(std::span<std::byte> cards, const Bitmap& starts, const Bitmap* excluded,
                                   const Visit& visit) const {
  const Block& block = block_of(cards.data());
  if (block.is_span) {
    if (Object* const object = object_of_span(head_of(block)); starts.test(granule_of(object))) visit(object);
    return;
  }
  const size_t first = granule_of(cards.data());
  const size_t before = starts.find_last(first_granule(block), first);
  if (before != Bitmap::kNone && (excluded == nullptr || !excluded->test(before)) && end_of_object_at(before) > first) {
    visit(object_at(before));
  }
  const size_t end = first + cards.size() / kGranule;
  const auto use = [&](size_t start) { visit(object_at(start)); };
  excluded != nullptr ? starts.for_each_set(first, end, *excluded, false, use) : starts.for_each_set(first, end, use);
}

}  // namespace craton::vm
