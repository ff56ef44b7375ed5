#pragma once

#include <cstddef>
#include <cstdint>

#include "vm/runtime/object.hpp"
#include "vm/runtime/size_classes.hpp"

// Cache colouring. Blocks are aligned and hold few large cells, so the rows of a matrix would start at the same few
// offsets, and a column would fall into a few sets of each cache. Such an array therefore starts some cache lines into
// its cell. The cell's own header then has no class, and its lock word holds the distance.
namespace craton::vm {

inline constexpr size_t kSmallestColouredArray = 1536;

// The object in a cell, or null if the cell is free.
inline Object* object_in(std::byte* cell) {
  auto* object = reinterpret_cast<Object*>(cell);
  if (object->class_word == 0) object = &object->at<Object>(object->lock_word.load(std::memory_order_relaxed));
  return object->class_word != 0 ? object : nullptr;
}

// Where to put an array in a zeroed cell that has `spare` bytes more than the array needs. If there is room, its
// elements start a cache line, so that no vector of them straddles two.
inline std::byte* colour(std::byte* cell, size_t spare) {
  constexpr size_t kCacheLine = 64;
  // Multiples of the golden ratio spread evenly, however many blocks lie between one row and the next.
  const auto fraction = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(cell) / kBlockSize * 0x9E3779B9);
  const size_t to_line = -(reinterpret_cast<uintptr_t>(cell) + sizeof(Array)) % kCacheLine;
  const size_t least = to_line <= spare ? to_line : 0;
  const size_t distance = least + ((fraction * ((spare - least) / kCacheLine + 1)) >> 32) * kCacheLine;
  reinterpret_cast<Object*>(cell)->lock_word.store(distance, std::memory_order_relaxed);
  return cell + distance;
}

}  // namespace craton::vm
