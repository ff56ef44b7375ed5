#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vm/heap/bitmap.hpp"

namespace craton::vm {

inline constexpr size_t kBlockSize = size_t{32} << 10;
// Objects start at multiples of this, and each has a bit in the bitmaps.
inline constexpr size_t kGranule = 8;

// What the heap knows of kBlockSize bytes. They hold objects of any sizes, or are part of a span, which holds one.
// A hole is what lies between the objects that have survived a collection.
struct Block {
  Block* next_offered;
  uint64_t free_cards;     // A bit for each card of its holes, if those are made of whole cards.
  uint32_t footprint;      // What it adds to the committed size. A span's head counts for all of it.
  uint16_t free_bytes;     // In holes, while it is on offer.
  uint16_t largest_hole;   // Likewise.
  uint16_t smallest_hole;  // Smaller ones are neither counted nor used. 0 until its holes have been found.
  uint16_t object_offset;  // In a span's head.
  uint8_t blocks_after_head;
  bool is_span;
  bool has_old;    // Objects have survived a collection in it.
  bool has_young;  // It has been taken since the last collection.
};

// Blocks whose holes are on offer, by the size of the largest.
class OfferedBlocks {
 public:
  void add(Block& block) {
    const size_t bin = block.largest_hole / kGranule;
    block.next_offered = used_bins().test(bin) ? bins_[bin] : nullptr;
    bins_[bin] = &block;
    used_bins().set(bin);
  }

  // The block that fits best, which leaves large holes for large objects. Null if none has such a hole, or if that one
  // has given more memory back to the system than the heap has `room` for.
  Block* take(size_t bytes, size_t room) {
    const size_t bin = used_bins().find_first(bytes / kGranule, kBins);
    if (bin == kBins || kBlockSize - bins_[bin]->footprint > room) return nullptr;
    Block* const block = bins_[bin];
    bins_[bin] = block->next_offered;
    if (bins_[bin] == nullptr) used_bins().clear(bin);
    return block;
  }

  void clear() { used_bin_words_ = {}; }

 private:
  static constexpr size_t kBins = kBlockSize / kGranule;

  Bitmap used_bins() { return Bitmap(used_bin_words_.data()); }

  std::array<Block*, kBins> bins_{};
  std::array<uint64_t, kBins / Bitmap::kWordBits> used_bin_words_{};
};

}  // namespace craton::vm
