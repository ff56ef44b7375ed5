#include "vm/heap/memory.hpp"

#include <algorithm>
#include <cstring>

#include "support/assert.hpp"
#include "vm/heap/colouring.hpp"
#include "vm/heap/dead_stack.hpp"
#include "vm/heap/spaces.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

using HeapLock = std::unique_lock<std::mutex>;

// So much is zeroed at a time, and is still in the nearest cache when it is used. As much again is fetched meanwhile.
constexpr size_t kBufferSize = 1024;
// The rest of a hole is given up for an object up to this size.
constexpr size_t kLargestSmallObject = 256;

std::mutex collector_mutex;

void start_hole(AllocationBuffer& buffer, std::span<std::byte> hole) {
  buffer.handed_out = buffer.allocated_bytes();
  buffer.next = buffer.end = hole.data();
  buffer.hole_end = hole.data() + hole.size();
}

void prefetch_for_writing(std::span<std::byte> memory) {
  for (size_t offset = 0; offset < std::min(memory.size(), kBufferSize); offset += kCacheLine) {
    __builtin_prefetch(&memory[offset], 1, 2);
  }
}

std::byte* extend_and_take(AllocationBuffer& buffer, size_t bytes) {
  std::byte* const end = buffer.next + std::min<size_t>(buffer.hole_end - buffer.next, bytes + kBufferSize);
  heap->blocks.hand_out({buffer.end, end});
  prefetch_for_writing(end != buffer.hole_end ? std::span(end, buffer.hole_end) : heap->blocks.hole_after(end, 0));
  buffer.handed_out += end - std::exchange(buffer.end, end);
  return buffer.take(bytes);
}

std::byte* take_overflow(AllocationBuffer& buffer, size_t bytes, bool is_coloured, bool is_first_in_hole) {
  const std::span<std::byte> hole = buffer.overflow;
  size_t offset = 0;
  size_t pitch = bytes;
  if (is_coloured) {
    pitch = coloured_pitch(bytes);
    const size_t spare = hole.size() - bytes;
    offset =
        colour_offset(hole.data(), is_first_in_hole ? room_for_colour(spare, pitch) : std::min(spare, kCacheLine - 1));
  }
  buffer.overflow = hole.subspan(std::min(hole.size(), offset + pitch));
  buffer.handed_out += bytes;
  heap->blocks.hand_out(hole.subspan(offset, bytes));
  return &hole[offset];
}

// Null if the hole is empty.
std::byte* take_from_new_hole(AllocationBuffer& buffer, std::span<std::byte> hole, size_t bytes, bool is_coloured) {
  if (hole.empty()) return nullptr;
  if (bytes <= kLargestSmallObject) {
    start_hole(buffer, hole);
    return extend_and_take(buffer, bytes);
  }
  buffer.overflow = hole;
  return take_overflow(buffer, bytes, is_coloured, true);
}

// From the two blocks that the thread has taken, or null.
std::byte* take_unlocked(AllocationBuffer& buffer, size_t bytes, bool is_coloured) {
  if (!is_coloured) {
    if (std::byte* memory = buffer.take(bytes)) return memory;
    if (bytes <= static_cast<size_t>(buffer.hole_end - buffer.next)) return extend_and_take(buffer, bytes);
  }
  const bool is_small = bytes <= kLargestSmallObject;
  if (!is_small && bytes <= buffer.overflow.size()) return take_overflow(buffer, bytes, is_coloured, false);
  std::byte* const hole_end = is_small ? buffer.hole_end : std::to_address(buffer.overflow.end());
  return take_from_new_hole(buffer, heap->blocks.hole_after(hole_end, bytes), bytes, is_coloured);
}

// These three give null if they would pass the limit. They zero the memory without the lock.
std::byte* take_from_new_block(AllocationBuffer& buffer, size_t bytes, bool is_coloured, HeapLock lock) {
  const BlockSpace::TakenBlock block = heap->blocks.take_block(bytes, heap->room_for_blocks());
  if (block.start == nullptr) return nullptr;
  heap->note_taken(block.free_bytes);
  lock.unlock();
  return take_from_new_hole(buffer, heap->blocks.first_hole(block.start, bytes), bytes, is_coloured);
}

std::byte* take_span(AllocationBuffer& buffer, size_t bytes, HeapLock lock) {
  std::byte* const memory = BlockSpace::span_footprint(bytes) <= heap->room() ? heap->blocks.take_span(bytes) : nullptr;
  if (memory == nullptr) return nullptr;
  heap->note_taken(bytes);
  lock.unlock();
  buffer.handed_out += bytes;
  std::memset(memory, 0, bytes);
  return memory;
}

std::byte* take_mapping(AllocationBuffer& buffer, size_t bytes, HeapLock lock) {
  if (LargeSpace::footprint(bytes) > heap->room()) return nullptr;
  const auto [memory, is_zeroed] = heap->large.take(bytes);
  if (memory == nullptr) return nullptr;
  heap->note_taken(LargeSpace::footprint(bytes));
  lock.unlock();
  buffer.handed_out += bytes;
  if (!is_zeroed) std::memset(memory, 0, LargeSpace::footprint(bytes) - kPageSize + sizeof(Array));
  return memory;
}

// Calls `take` with the heap's lock, and again after each step that may make room. Null if none has.
template <typename Take>
auto* take_or_collect(Thread& thread, size_t bytes, bool passes_limit, const Take& take) {
  CRATON_ASSERT(thread.anchor == nullptr, "a thread in a safe region would allocate during a collection");
  const auto attempt_within_budget = [&] {
    HeapLock lock(heap->mutex);
    return heap->has_budget() && heap->admits(bytes) ? take(std::move(lock)) : nullptr;
  };
  auto* memory = attempt_within_budget();
  if (memory != nullptr) return memory;
  // Threads run out together. One collects, and the others find room without each stopping the world in collecting.
  std::unique_lock collecting(collector_mutex, std::defer_lock);
  {
    const SafeRegion region(thread);
    collecting.lock();
  }
  memory = attempt_within_budget();
  if (memory != nullptr) return memory;
  // Trying with the world stopped means that no other thread takes what this one has freed.
  const StoppedWorld world(thread);
  for (const Collection kind : {Collection::Young, Collection::Full, Collection::LastResort}) {
    if (kind == Collection::Young && heap->needs_full_collection()) continue;
    hooks.collect_stopped(thread, kind);
    if (heap->admits(bytes)) memory = take(HeapLock(heap->mutex));
    if (memory != nullptr) break;
    if (kind == Collection::Young || !(passes_limit || heap->admits(bytes))) continue;
    HeapLock lock(heap->mutex);
    heap->squeeze(bytes);
    if (passes_limit) heap->ceiling = std::max(heap->ceiling, heap->committed() + bytes + kBlockSize);
    memory = take(std::move(lock));
    if (memory != nullptr) break;
  }
  return memory;
}

[[gnu::noinline]] std::byte* take_shared(Thread& thread, size_t bytes, Placement placement) {
  std::byte* const memory = take_or_collect(thread, bytes, placement == Placement::BeyondLimit, [&](HeapLock lock) {
    if (placement == Placement::Paged) return take_mapping(thread.buffer, bytes, std::move(lock));
    if (bytes > BlockSpace::kLargestSharingObject) return take_span(thread.buffer, bytes, std::move(lock));
    return take_from_new_block(thread.buffer, bytes, placement == Placement::Coloured, std::move(lock));
  });
  if (memory != nullptr) return memory;
  heap_is_exhausted = true;
  if (const HeapLock lock(heap->mutex); heap->live + Heap::kGrace >= heap->limit) heap->grace = Heap::kGrace;
  throw_out_of_memory(thread, "Java heap space");
}

}  // namespace

std::byte* take_memory(Thread& thread, size_t bytes, Placement placement) {
  if (placement != Placement::Paged && bytes <= BlockSpace::kLargestSharingObject) {
    if (std::byte* memory = take_unlocked(thread.buffer, bytes, placement == Placement::Coloured)) return memory;
  }
  clear_dead_stack_if_exhausted();
  return take_shared(thread, bytes, placement);
}

RowSlab* take_slab(Thread& thread, const RowLayout& layout, Class& row_class, int32_t length) {
  const size_t footprint = SlabSpace::footprint(layout);
  return take_or_collect(thread, footprint, false, [&](HeapLock /*lock*/) {
    RowSlab* const slab = footprint <= heap->room() ? heap->slabs.take(layout, row_class, length) : nullptr;
    if (slab == nullptr) return slab;
    heap->note_taken(footprint);
    thread.buffer.handed_out += footprint;
    return slab;
  });
}

}  // namespace craton::vm
