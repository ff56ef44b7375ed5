#pragma once

#include <cstring>
#include <span>

#include "vm/heap/pages.hpp"
#include "vm/runtime/card_table.hpp"

// The collector's side of the card table. The world is stopped, and `pages` are whole ones.
namespace craton::vm {

inline constexpr size_t kCardSize = size_t{1} << CardTable::kShift;

// Large enough for no two of that many adjacent bytes to share a card, within reason. Throws FatalError.
void create_card_table(size_t covered_bytes);

inline bool has_dirty_card(const std::byte* page) {
  uint64_t cards = 0;
  static_assert(sizeof cards == kPageSize / kCardSize);
  std::memcpy(&cards, &card_table.card_of(page), sizeof cards);
  return cards != 0;
}

// A bit for each of the 64 cards from that address, which is a multiple of their size.
uint64_t dirty_card_bits(const std::byte* start);

// Calls `visit` with each longest stretch of memory whose cards are dirty.
template <typename Visit>
void for_each_dirty_range(std::span<std::byte> pages, const Visit& visit) {
  std::byte* const end = pages.data() + pages.size();
  for (std::byte* next = pages.data(); next < end;) {
    if ((next - pages.data()) % kPageSize == 0 && !has_dirty_card(next)) {
      next += kPageSize;
      continue;
    }
    std::byte* const first = next;
    while (next < end && card_table.card_of(next) == CardTable::kDirty) next += kCardSize;
    if (next != first) visit(std::span(first, next));
    next += kCardSize;
  }
}

// Other memory may share these cards, so none is cleaned until all have been scanned.
void clean_cards(std::span<std::byte> pages);

}  // namespace craton::vm
