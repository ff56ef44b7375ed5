#include "vm/heap/cards.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>

#include "vm/runtime/exceptions.hpp"

namespace craton::vm {

// Classes need the low addresses too, so the table takes no more than a quarter of them.
void create_card_table(size_t covered_bytes) {
  const size_t size = std::clamp(std::bit_ceil(covered_bytes / kCardSize), size_t{2} << 20, size_t{256} << 20);
  void* cards =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_32BIT, -1, 0);
  if (cards == MAP_FAILED) throw FatalError("cannot reserve address space for the card table: lower -Xmx");
  card_table = {static_cast<uint8_t*>(cards), static_cast<uint32_t>(size - 1)};
}

uint64_t dirty_card_bits(const std::byte* start) {
  static_assert(CardTable::kDirty == 1);
  constexpr uint64_t kGathersLowBits = 0x0102040810204080;
  std::array<uint64_t, 8> words;
  std::memcpy(words.data(), &card_table.card_of(start), sizeof words);
  uint64_t bits = 0;
  for (size_t i = 0; i < words.size(); ++i) bits |= words[i] * kGathersLowBits >> 56 << 8 * i;
  return bits;
}

// Looking first leaves the table's untouched pages without memory.
void clean_cards(std::span<std::byte> pages) {
  for (size_t offset = 0; offset < pages.size(); offset += kPageSize) {
    if (has_dirty_card(&pages[offset])) std::memset(&card_table.card_of(&pages[offset]), 0, kPageSize / kCardSize);
  }
}

}  // namespace craton::vm
