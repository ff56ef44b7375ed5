#include "vm/heap/block_space.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "vm/heap/cards.hpp"
#include "vm/heap/colouring.hpp"
#include "vm/heap/pages.hpp"

namespace craton::vm {
namespace {

constexpr int kCardsPerBlock = kBlockSize / kCardSize;
constexpr uint64_t kAllCards = ~uint64_t{0};
static_assert(kCardsPerBlock == 64 && kCardSize / kGranule == Bitmap::kWordBits);

uint64_t cards_from(size_t first) { return first < kCardsPerBlock ? kAllCards << first : 0; }

// Removes the lowest run of cards from a set that is not empty, and returns its memory.
std::span<std::byte> take_run(uint64_t& cards, std::byte* block) {
  const int first = std::countr_zero(cards);
  const int count = std::countr_one(cards >> first);
  cards &= cards_from(first + count);
  return {block + first * kCardSize, count * kCardSize};
}

size_t blocks_for(size_t bytes) { return align_up(bytes, kBlockSize) / kBlockSize; }

Bitmap bitmap_for(size_t bytes) { return Bitmap(reserve_table<uint64_t>(bytes / kGranule / Bitmap::kWordBits)); }

std::span<std::byte> whole_pages_in(std::span<std::byte> memory) {
  const size_t skipped = std::min(memory.size(), -reinterpret_cast<uintptr_t>(memory.data()) % kPageSize);
  return memory.subspan(skipped, (memory.size() - skipped) / kPageSize * kPageSize);
}

}  // namespace

BlockSpace::BlockSpace(size_t reserved_bytes)
    : size_(align_up(reserved_bytes, kHugePageSize)),
      base_(map_pages(0, size_)),
      blocks_(reserve_table<Block>(size_ / kBlockSize)),
      marks_(bitmap_for(size_)),
      traced_(bitmap_for(size_)),
      young_(bitmap_for(size_)),
      holes_(bitmap_for(size_)) {
  if (base_ == nullptr) throw_no_address_space(size_);
}

// Downward, so that the lowest blocks are offered last, and refilled first.
template <typename Visit>
void BlockSpace::for_each_taken_block(const Visit& visit) const {
  for (size_t index = uses_.size(); index-- > 0;) {
    if (uses_[index] == Use::Taken) visit(blocks_[index]);
  }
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

BlockSpace::TakenBlock BlockSpace::take_block(size_t bytes, size_t room) {
  Block* block = roomy_.take(bytes, room);
  if (block != nullptr) roomy_bytes_ -= block->free_bytes;
  if (block == nullptr && room >= kBlockSize) block = take_blocks(1, block_rover_);
  if (block == nullptr) block = crowded_.take(bytes, room);
  if (block == nullptr) return {};
  block->has_young = true;
  committed_ += kBlockSize - std::exchange(block->footprint, kBlockSize);
  offered_bytes_ -= block->free_bytes;
  return {start_of(*block), block->has_old ? block->free_bytes : kBlockSize};
}

std::byte* BlockSpace::take_span(size_t bytes) {
  Block* head = take_blocks(blocks_for(bytes), span_rover_);
  if (head == nullptr) return nullptr;
  for (Block& block : std::span(head, blocks_for(bytes))) block.is_span = true;
  head->has_young = true;
  head->footprint = span_footprint(bytes);
  head->object_offset = colour_offset(start_of(*head), head->footprint - bytes);
  committed_ += head->footprint;
  if (is_trimming_) release_unused_end(*head);
  return start_of(*head) + head->object_offset;
}

std::span<std::byte> BlockSpace::first_hole(std::byte* from, size_t bytes) const {
  const Block& block = block_of(from);
  if (!block.has_old) return {start_of(block), kBlockSize};
  if (block.smallest_hole == Thrift::kWholeCards) {
    for (uint64_t cards = block.free_cards & cards_from((from - start_of(block)) / kCardSize); cards != 0;) {
      if (const std::span<std::byte> hole = take_run(cards, start_of(block)); hole.size() >= bytes) return hole;
    }
    return {};
  }
  const size_t end = end_granule(block);
  for (size_t at = granule_of(from); (at = holes_.find_first(at, end)) != end;) {
    const size_t first = std::exchange(at, holes_.find_first(at, end, false));
    if ((at - first) * kGranule >= bytes) return {address_of(first), address_of(at)};
  }
  return {};
}

void BlockSpace::hand_out(std::span<std::byte> memory) const {
  std::memset(memory.data(), 0, memory.size());
  young_.fill(granule_of(memory.data()), granule_of(memory.data() + memory.size()), true);
}

size_t BlockSpace::find_old(const Block& block, size_t granule) const {
  const size_t mark = marks_.find_last(first_granule(block), granule + 1);
  return mark != Bitmap::kNone && granule < end_of_object_at(mark) ? mark : Bitmap::kNone;
}

// What a thread has not used of its buffer is still zero.
size_t BlockSpace::next_young(size_t granule) const {
  return object_at(granule)->class_word != 0 ? end_of_object_at(granule) : granule + 1;
}

size_t BlockSpace::find_young(const Block& block, size_t granule, size_t& walked_to) const {
  walked_to = std::max(walked_to, first_granule(block));
  if (const size_t gap = young_.find_last(walked_to, granule, false); gap != Bitmap::kNone) walked_to = gap + 1;
  for (size_t next = next_young(walked_to); next <= granule; next = next_young(next)) walked_to = next;
  return object_at(walked_to)->class_word != 0 ? walked_to : Bitmap::kNone;
}

void BlockSpace::find_objects(std::span<const std::byte* const> addresses,
                              const std::function<void(size_t, Object*)>& visit) const {
  size_t walked_to = 0;
  for (size_t i = 0; i < addresses.size(); ++i) {
    const std::byte* const address = addresses[i];
    const size_t index = offset_of(address) / kBlockSize;
    if (index >= uses_.size() || uses_[index] != Use::Taken) continue;
    const Block& block = head_of(blocks_[index]);
    const size_t granule = granule_of(address);
    if (block.is_span) {
      visit(i, object_of_span(block));
      continue;
    }
    const size_t found = young_.test(granule) ? find_young(block, granule, walked_to) : find_old(block, granule);
    if (found != Bitmap::kNone) visit(i, object_at(found));
  }
}

void BlockSpace::for_each_marked_object(const std::function<void(Object*)>& visit) const {
  for_each_taken_block([&](const Block& block) {
    const size_t end = end_granule(block);
    for (size_t at = first_granule(block); (at = marks_.find_first(at, end)) != end; ++at) visit(object_at(at));
  });
}

void BlockSpace::for_each_young_object(const std::function<void(Object*)>& visit) const {
  for_each_taken_block([&](const Block& block) {
    if (!block.has_young) return;
    if (block.is_span) return visit(object_of_span(block));
    const size_t end = end_granule(block);
    for (size_t at = first_granule(block); (at = young_.find_first(at, end)) != end; at = next_young(at)) {
      if (object_at(at)->class_word != 0) visit(object_at(at));
    }
  });
}

void BlockSpace::for_each_dirty_stretch(const std::function<void(std::span<std::byte>)>& visit) const {
  for_each_taken_block([&](const Block& block) {
    if (!head_of(block).has_old) return;
    for (uint64_t cards = dirty_card_bits(start_of(block)) & ~block.free_cards; cards != 0;) {
      visit(take_run(cards, start_of(block)));
    }
  });
}

void BlockSpace::prefetch_old_objects(std::span<std::byte> cards) const {
  const size_t first = granule_of(cards.data());
  const auto prefetch = [&](size_t granule) { __builtin_prefetch(object_at(granule)); };
  const size_t before = marks_.find_last(first_granule(block_of(cards.data())), first);
  if (before != Bitmap::kNone) prefetch(before);
  marks_.for_each_set(first, first + cards.size() / kGranule, prefetch);
}

void BlockSpace::keep_traced_marks() {
  forget_marks();
  std::swap(marks_, traced_);
}

void BlockSpace::forget_marks() {
  for_each_taken_block([&](const Block& block) {
    if (block.has_old) marks_.clear_words(first_granule(block), end_granule(block));
  });
}

void BlockSpace::free_blocks(const Block& head) {
  const size_t count = head.is_span ? blocks_for(head.footprint) : 1;
  std::fill_n(&uses_[&head - blocks_], count, Use::Free);
  free_blocks_ += count;
  committed_ -= head.footprint;
}

// A card is a word of the bitmap. Only the last object before an unmarked card can reach into it.
void BlockSpace::find_free_cards(Block& block, uint64_t candidates) const {
  const size_t first = first_granule(block);
  uint64_t marked = 0;
  for (int card = 0; card < kCardsPerBlock; ++card) {
    marked |= uint64_t{marks_.word_at(first + card * Bitmap::kWordBits) != 0} << card;
  }
  uint64_t free = candidates & ~marked;
  std::array<size_t, kCardsPerBlock / 2> lasts;
  size_t count = 0;
  for (uint64_t edges = marked & candidates & free >> 1; edges != 0; edges &= edges - 1) {
    lasts[count] = marks_.find_last(first, first + (std::countr_zero(edges) + 1) * Bitmap::kWordBits);
    __builtin_prefetch(object_at(lasts[count++]));
  }
  const auto card_of = [&](size_t granule) { return (granule - first) / Bitmap::kWordBits; };
  for (const size_t last : std::span(lasts).first(count)) {
    free &= ~cards_from(card_of(last)) | cards_from(card_of(end_of_object_at(last) - 1) + 1);
  }
  block.free_cards = free;
  block.free_bytes = std::popcount(free) * kCardSize;
  block.largest_hole = 0;
  while (free != 0) block.largest_hole = std::max<uint16_t>(block.largest_hole, take_run(free, start_of(block)).size());
}

// An object's size is in its header, a likely cache miss. It is read only if the next mark is far enough for a hole,
// and several are fetched at once.
void BlockSpace::find_holes(Block& block) const {
  block.free_cards = 0;
  const size_t wanted = block.smallest_hole / kGranule;
  const size_t end = end_granule(block);
  holes_.clear_words(first_granule(block), end);
  size_t mark = marks_.find_first(first_granule(block), end);
  holes_.fill(first_granule(block), mark, true);
  std::array<std::pair<size_t, size_t>, 32> gaps;
  while (mark != end) {
    size_t count = 0;
    while (mark != end && count < gaps.size()) {
      // So long a hole has a whole byte of the bitmap, and most of a crowded block has none.
      if (wanted >= 16) mark = marks_.find_last(mark, marks_.find_clear_byte(mark, end));
      const size_t next = marks_.find_first(mark + 1, end);
      if (next - mark > wanted) {
        __builtin_prefetch(object_at(mark));
        gaps[count++] = {mark, next};
      }
      mark = next;
    }
    for (const auto& [last, next] : std::span(gaps).first(count)) holes_.fill(end_of_object_at(last), next, true);
  }
}

// It drops those that are too small.
void BlockSpace::measure_holes(Block& block) const {
  block.free_bytes = block.largest_hole = 0;
  const size_t end = end_granule(block);
  for (size_t at = first_granule(block); (at = holes_.find_first(at, end)) != end;) {
    const size_t first = std::exchange(at, holes_.find_first(at, end, false));
    const uint16_t bytes = (at - first) * kGranule;
    if (bytes < block.smallest_hole) {
      holes_.fill(first, at, false);
      continue;
    }
    block.free_bytes += bytes;
    block.largest_hole = std::max(block.largest_hole, bytes);
  }
}

// Whether there are any.
bool BlockSpace::fill_holes_with_survivors(const Block& block) const {
  bool has_any = false;
  marks_.for_each_set(first_granule(block), end_granule(block), young_, true, [&](size_t survivor) {
    holes_.fill(survivor, end_of_object_at(survivor), false);
    has_any = true;
  });
  return has_any;
}

void BlockSpace::sweep_block(Block& block, bool sweeps_all, Thrift thrift) {
  const size_t first = first_granule(block);
  const size_t end = end_granule(block);
  block.has_old = marks_.find_first(first, end) != end;
  if (block.has_old && !block.is_span) {
    const bool keeps_holes =
        std::exchange(block.smallest_hole, thrift.smallest_hole) == thrift.smallest_hole && !sweeps_all;
    if (thrift.smallest_hole == Thrift::kWholeCards) {
      find_free_cards(block, keeps_holes ? block.free_cards : kAllCards);
    } else {
      if (!keeps_holes) find_holes(block);
      if (!keeps_holes || fill_holes_with_survivors(block)) measure_holes(block);
    }
  }
  if (std::exchange(block.has_young, false)) young_.clear_words(first, end);
  if (!block.has_old) return free_blocks(block);
  if (block.free_bytes == 0) return;
  offered_bytes_ += block.free_bytes;
  if (block.free_bytes < thrift.least_free_bytes) return crowded_.add(block);
  roomy_bytes_ += block.free_bytes;
  roomy_.add(block);
}

void BlockSpace::sweep(bool sweeps_all, Thrift thrift) {
  block_rover_ = span_rover_ = 0;
  if (sweeps_all) {
    roomy_.clear();
    crowded_.clear();
    offered_bytes_ = roomy_bytes_ = 0;
  }
  for_each_taken_block([&](Block& block) {
    clean_cards({start_of(block), kBlockSize});
    if (block.blocks_after_head == 0 && (sweeps_all || block.has_young)) sweep_block(block, sweeps_all, thrift);
  });
}

void BlockSpace::release_free_blocks(size_t kept_bytes) {
  auto next = uses_.begin();
  for (size_t kept = 0; next != uses_.end() && kept + kBlockSize <= kept_bytes; ++next)
    kept += *next != Use::Taken ? kBlockSize : 0;
  while ((next = std::find(next, uses_.end(), Use::Free)) != uses_.end()) {
    const auto end = std::find_if(next, uses_.end(), [](Use use) { return use != Use::Free; });
    discard_pages({base_ + (next - uses_.begin()) * kBlockSize, (end - next) * kBlockSize});
    std::fill(next, end, Use::Released);
    free_blocks_ -= end - next;
  }
}

void BlockSpace::release_holes() {
  start_trimming();
  for_each_taken_block([&](Block& block) {
    if (block.is_span || block.has_young || block.free_bytes < kPageSize) return;
    committed_ += kBlockSize - std::exchange(block.footprint, kBlockSize);
    for (auto hole = first_hole(start_of(block), kPageSize); !hole.empty();
         hole = hole_after(std::to_address(hole.end()), kPageSize)) {
      const std::span<std::byte> pages = whole_pages_in(hole);
      if (!pages.empty()) discard_pages(pages);
      block.footprint -= pages.size();
      committed_ -= pages.size();
    }
  });
}

void BlockSpace::release_unused_end(const Block& span) const {
  const size_t unused = align_up(span.footprint, kBlockSize) - span.footprint;
  if (unused > 0) discard_pages({start_of(span) + span.footprint, unused});
}

// The kernel fills the holes in a huge page, so while it may use them any block that was ever taken can be resident.
void BlockSpace::start_trimming() {
  if (std::exchange(is_trimming_, true)) return;
  madvise(base_, size_, MADV_NOHUGEPAGE);
  free_blocks_ += std::ranges::count(uses_, Use::Released);
  std::ranges::replace(uses_, Use::Released, Use::Free);
  for_each_taken_block([&](const Block& block) {
    if (block.is_span && block.blocks_after_head == 0) release_unused_end(block);
  });
}

void BlockSpace::stay_within(size_t bytes) {
  if (uses_.size() * kBlockSize <= bytes) return;
  start_trimming();
  // Keeping half of what would fit makes the next call that has work to do a distant one.
  if (committed_ + free_blocks_ * kBlockSize > bytes) release_free_blocks((bytes - committed_) / 2);
}

}  // namespace craton::vm
