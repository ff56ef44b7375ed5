#include "vm/heap/block_space.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "vm/heap/colouring.hpp"
#include "vm/heap/pages.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm {
namespace {

// The first cell from `cell` on whose bit is `wanted`, or `end`.
uint32_t find_bit(const Block::Bits& bits, uint32_t cell, uint32_t end, bool wanted) {
  while (cell < end) {
    const uint64_t rest = (wanted ? bits[cell / 64] : ~bits[cell / 64]) >> (cell % 64);
    if (rest != 0) return std::min(end, cell + std::countr_zero(rest));
    cell = align_up(cell + 1, 64);
  }
  return end;
}

size_t blocks_for(size_t bytes) { return align_up(bytes, kBlockSize) / kBlockSize; }

}  // namespace

BlockSpace::BlockSpace(size_t reserved_bytes)
    : size_(align_up(reserved_bytes, kHugePageSize)), base_(map_pages(0, size_)) {
  void* table = mmap(nullptr, size_ / kBlockSize * sizeof(Block), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base_ == nullptr || table == MAP_FAILED) {
    throw FatalError(fmt::format("cannot reserve {} MB of address space for the heap: lower -Xmx", size_ >> 20));
  }
  blocks_ = static_cast<Block*>(table);
}

Block* BlockSpace::take_blocks(size_t count, size_t& rover) {
  size_t first = rover;
  for (size_t next = first; next < first + count && next < uses_.size(); ++next) {
    if (uses_[next] == Use::Taken) first = next + 1;
  }
  if ((first + count) * kBlockSize > size_) return nullptr;
  rover = first + count;
  uses_.resize(std::max(uses_.size(), rover));
  for (size_t i = 0; i < count; ++i) {
    if (std::exchange(uses_[first + i], Use::Taken) == Use::Free) --free_blocks_;
    blocks_[first + i] = {};
    blocks_[first + i].blocks_after_head = i;
  }
  return &blocks_[first];
}

Block* BlockSpace::take_partial_block(uint8_t size_class, size_t& free_bytes) {
  std::vector<PartialBlock>& candidates = partial_[size_class];
  if (candidates.empty()) return nullptr;
  const PartialBlock taken = candidates.back();
  candidates.pop_back();
  free_bytes = taken.free_bytes;
  return taken.block;
}

Block* BlockSpace::take_empty_block(uint8_t size_class) {
  Block* block = take_blocks(1, block_rover_);
  if (block == nullptr) return nullptr;
  block->size_class = size_class;
  block->cell_size = kCellSizes[size_class];
  block->cell_count = kBlockSize / block->cell_size;
  block->reciprocal = UINT32_MAX / block->cell_size + 1;
  committed_ += kBlockSize;
  return block;
}

std::byte* BlockSpace::take_span(size_t bytes) {
  Block* head = take_blocks(blocks_for(bytes), span_rover_);
  if (head == nullptr) return nullptr;
  head->cell_size = span_footprint(bytes);
  head->cell_count = head->cursor = 1;
  committed_ += head->cell_size;
  if (is_trimming_) release_unused_end(*head);
  return start_of(*head);
}

void BlockSpace::release_unused_end(const Block& span) const {
  const size_t unused = align_up(span.cell_size, kBlockSize) - span.cell_size;
  if (unused > 0) discard_pages({start_of(span) + span.cell_size, unused});
}

bool BlockSpace::advance(AllocationBuffer& buffer) const {
  Block& block = *buffer.block;
  const uint32_t first = find_bit(block.live, block.cursor, block.cell_count, false);
  block.cursor = find_bit(block.live, first, block.cell_count, true);
  buffer.cell_size = block.cell_size;
  buffer.next = start_of(block) + first * buffer.cell_size;
  buffer.end = start_of(block) + block.cursor * buffer.cell_size;
  std::memset(buffer.next, 0, buffer.end - buffer.next);
  return buffer.next != buffer.end;
}

Object* BlockSpace::find(const void* address) const {
  const size_t index = offset_of(address) / kBlockSize;
  if (index >= uses_.size() || uses_[index] != Use::Taken) return nullptr;
  const Block& block = blocks_[index - blocks_[index].blocks_after_head];
  const uint32_t cell = block.cell_at(offset_of(address) % kBlockSize);
  if (cell >= block.cell_count || (cell >= block.cursor && !Block::test(block.live, cell))) return nullptr;
  return object_in(start_of(block) + size_t{cell} * block.cell_size);
}

void BlockSpace::for_each_object(const std::function<void(Object*)>& visit) const {
  for (size_t index = 0; index < uses_.size(); ++index) {
    if (uses_[index] != Use::Taken) continue;
    const Block& block = blocks_[index];
    for (size_t cell = 0; cell < block.cell_count; ++cell) {
      if (Object* object = find(start_of(block) + cell * block.cell_size)) visit(object);
    }
  }
}

void BlockSpace::forget_marks() {
  for (Block& block : std::span(blocks_, uses_.size())) block.marked = {};
}

// With no memory for the list, the block's free cells wait for the next collection.
void BlockSpace::offer_partial(Block& block, size_t free_bytes) try {
  partial_[block.size_class].push_back({&block, free_bytes});
} catch (const std::bad_alloc&) {
  return;
}

size_t BlockSpace::finish_collection() {
  for (auto& candidates : partial_) candidates.clear();
  block_rover_ = span_rover_ = 0;
  size_t live_bytes = 0;
  for (size_t index = uses_.size(); index-- > 0;) {  // Downward, so that the lowest blocks are refilled first.
    Block& block = blocks_[index];
    if (uses_[index] != Use::Taken || block.blocks_after_head != 0) continue;
    size_t live_cells = 0;
    for (const uint64_t word : block.marked) live_cells += word != 0 ? std::popcount(word) : 0;
    if (live_cells == 0) {
      std::fill_n(&uses_[index], blocks_for(block.cell_size), Use::Free);
      free_blocks_ += blocks_for(block.cell_size);
      committed_ -= block.size_class != 0 ? kBlockSize : block.cell_size;
      continue;
    }
    live_bytes += live_cells * block.cell_size;
    block.live = block.marked;
    block.marked = {};
    block.cursor = 0;
    if (live_cells < block.cell_count) offer_partial(block, (block.cell_count - live_cells) * block.cell_size);
  }
  return live_bytes;
}

void BlockSpace::release_free_blocks(size_t kept_bytes) {
  auto next = uses_.begin();
  for (size_t kept = 0; next != uses_.end() && kept < kept_bytes; ++next) kept += *next != Use::Taken ? kBlockSize : 0;
  while ((next = std::find(next, uses_.end(), Use::Free)) != uses_.end()) {
    const auto end = std::find_if(next, uses_.end(), [](Use use) { return use != Use::Free; });
    discard_pages({base_ + (next - uses_.begin()) * kBlockSize, (end - next) * kBlockSize});
    std::fill(next, end, Use::Released);
    free_blocks_ -= end - next;
  }
}

// The kernel fills the holes in a huge page, so while it may use them any block that was ever taken can be resident.
void BlockSpace::start_trimming() {
  is_trimming_ = true;
  madvise(base_, size_, MADV_NOHUGEPAGE);
  for (size_t index = 0; index < uses_.size(); ++index) {
    const Block& block = blocks_[index];
    if (uses_[index] == Use::Released) {
      uses_[index] = Use::Free;
      ++free_blocks_;
    } else if (uses_[index] == Use::Taken && block.size_class == 0 && block.blocks_after_head == 0) {
      release_unused_end(block);
    }
  }
}

void BlockSpace::stay_within(size_t bytes) {
  if (uses_.size() * kBlockSize <= bytes) return;
  if (!is_trimming_) start_trimming();
  // Keeping half of what would fit makes the next call that has work to do a distant one.
  if (committed_ + free_blocks_ * kBlockSize > bytes) release_free_blocks((bytes - committed_) / 2);
}

}  // namespace craton::vm
