#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace craton::vm {

inline constexpr size_t kBlockSize = size_t{32} << 10;
inline constexpr size_t kMaxCellSize = 16384;
inline constexpr size_t kMinCellSize = 16;

constexpr size_t align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }

// Class 0 is no class: its buffer is always empty, which sends an allocation to the slow path. Steps are 8 bytes for
// the sizes of most objects, and beyond that the sizes divide a block with little left over.
inline constexpr std::array<uint16_t, 42> kCellSizes = {
    8,    16,   24,   32,   40,   48,   56,   64,   72,   80,   88,   96,   112,   128,
    144,  160,  192,  224,  256,  288,  336,  384,  448,  528,  640,  768,  896,   1056,
    1256, 1488, 1720, 2048, 2336, 2728, 3272, 4096, 4680, 5456, 6552, 8192, 10920, 16384};

inline constexpr auto kSizeClassByWords = [] {
  std::array<uint8_t, kMaxCellSize / 8 + 1> classes{};
  uint8_t size_class = 1;
  for (size_t words = 0; words < classes.size(); ++words) {
    if (words * 8 > kCellSizes[size_class]) ++size_class;
    classes[words] = size_class;
  }
  return classes;
}();

constexpr uint8_t size_class_of(size_t bytes) { return bytes <= kMaxCellSize ? kSizeClassByWords[(bytes + 7) / 8] : 0; }

struct Block;

// A run of free, zeroed cells that one thread allocates from without locking.
struct AllocationBuffer {
  std::byte* next = nullptr;
  std::byte* end = nullptr;
  Block* block = nullptr;
  size_t cell_size = 0;

  // Null when the buffer is empty.
  std::byte* take() {
    if (next == end) return nullptr;
    std::byte* cell = next;
    next += cell_size;
    return cell;
  }
};

using AllocationBuffers = std::array<AllocationBuffer, kCellSizes.size()>;

}  // namespace craton::vm
