#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "vm/runtime/object.hpp"
#include "vm/runtime/size_classes.hpp"

namespace craton::vm {

// What the heap knows of kBlockSize bytes: equal cells, or part of one object that spans several blocks.
//
// Nothing is ever swept. The last collection's marks say which cells are free, and allocation walks over them.
struct Block {
  using Bits = std::array<uint64_t, kBlockSize / kMinCellSize / 64>;

  uint32_t reciprocal;  // 2^32 / cell_size, rounded up; 0 in a span, whose one cell is number 0.
  uint32_t cell_size;
  uint16_t cell_count;
  uint16_t cursor;  // Cells below it have been handed out since the last collection, or were live then.
  uint8_t size_class;
  uint8_t blocks_after_head;
  Bits marked;
  Bits live;

  uint32_t cell_at(size_t offset) const { return offset * reciprocal >> 32; }
  static bool test(const Bits& bits, uint32_t cell) { return (bits[cell / 64] >> (cell % 64) & 1) != 0; }
};

// The contiguous part of the heap, for objects smaller than kLargeObjectSize. The caller holds the heap's lock, or has
// stopped the world, unless a function says otherwise.
class BlockSpace {
 public:
  static constexpr size_t kLargeObjectSize = size_t{1} << 20;

  explicit BlockSpace(size_t reserved_bytes);

  // What a span of that size adds to committed().
  static size_t span_footprint(size_t bytes) { return align_up(bytes, 4096); }
  size_t committed() const { return committed_; }

  // Each returns null if there is none. A partly used block comes with the number of its free bytes.
  Block* take_partial_block(uint8_t size_class, size_t& free_bytes);
  Block* take_empty_block(uint8_t size_class);
  std::byte* take_span(size_t bytes);  // Not zeroed.

  // Points the buffer at the next run of free cells in its block, and zeroes them. It needs no lock.
  bool advance(AllocationBuffer& buffer) const;

  bool contains(const void* address) const { return offset_of(address) < size_; }
  // The object that an arbitrary address inside this space points into, or null.
  Object* find(const void* address) const;
  void for_each_object(const std::function<void(Object*)>& visit) const;

  bool is_marked(const Object* object) const {
    const Block& block = block_of(object);
    return Block::test(block.marked, block.cell_at(offset_of(object) % kBlockSize));
  }
  // Whether it was unmarked.
  bool mark(const Object* object) {
    Block& block = block_of(object);
    const uint32_t cell = block.cell_at(offset_of(object) % kBlockSize);
    if (Block::test(block.marked, cell)) return false;
    block.marked[cell / 64] |= uint64_t{1} << (cell % 64);
    return true;
  }

  void forget_marks();
  // Frees what is unmarked, and returns the bytes that are live.
  size_t finish_collection();
  // Gives free blocks back to the system, but for the first `kept_bytes`.
  void release_free_blocks(size_t kept_bytes);
  // Gives back enough of what holds no object for the space to occupy at most `bytes`, which is at least committed().
  void stay_within(size_t bytes);

 private:
  enum class Use : uint8_t { Released, Free, Taken };
  struct PartialBlock {
    Block* block;
    size_t free_bytes;
  };

  size_t offset_of(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
  }
  Block& block_of(const void* address) const { return blocks_[offset_of(address) / kBlockSize]; }
  std::byte* start_of(const Block& block) const { return base_ + (&block - blocks_) * kBlockSize; }
  Block* take_blocks(size_t count, size_t& rover);
  void release_unused_end(const Block& span) const;
  void offer_partial(Block& block, size_t free_bytes);
  void start_trimming();

  size_t size_;
  std::byte* base_;
  Block* blocks_;
  std::vector<Use> uses_;  // Up to the highest block that was ever taken.
  size_t committed_ = 0;
  size_t free_blocks_ = 0;  // Those that are not released.
  // Once it has reached past its share of the limit, the space does without huge pages and the unused ends of spans.
  bool is_trimming_ = false;
  // Searches go on from where the last one ended, until the next collection.
  size_t block_rover_ = 0;
  size_t span_rover_ = 0;
  std::array<std::vector<PartialBlock>, kCellSizes.size()> partial_;
};

}  // namespace craton::vm
