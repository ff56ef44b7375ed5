#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace craton::vm {

// A view of bits that someone else owns. Any thread may read them while others call `set_atomically`.
class Bitmap {
 public:
  static constexpr size_t kWordBits = 64;
  static constexpr size_t kNone = SIZE_MAX;

  explicit Bitmap(uint64_t* words) : words_(words) {}

  bool test(size_t index) const { return (word_at(index) & bit(index)) != 0; }

  // The word that holds that bit.
  uint64_t word_at(size_t index) const { return place_of(index).load(std::memory_order_relaxed); }

  void set(size_t index) const { words_[index / kWordBits] |= bit(index); }
  void clear(size_t index) const { words_[index / kWordBits] &= ~bit(index); }
  // Whether it was clear.
  bool set_atomically(size_t index) const {
    const uint64_t mask = bit(index);
    return (place_of(index).fetch_or(mask, std::memory_order_relaxed) & mask) == 0;
  }

  // Both ends start a word.
  template <typename Visit>
  void for_each_set(size_t begin, size_t end, const Visit& visit) const {
    for_each_set(begin, end, *this, true, visit);
  }
  // Calls `visit` with each bit that is set here, and has that value in the other. Both ends start a word.
  template <typename Visit>
  void for_each_set(size_t begin, size_t end, const Bitmap& other, bool value, const Visit& visit) const {
    for (; begin < end; begin += kWordBits) {
      for (uint64_t bits = word_at(begin) & other.matching(begin, value); bits != 0; bits &= bits - 1) {
        visit(begin + std::countr_zero(bits));
      }
    }
  }

  void fill(size_t begin, size_t end, bool value) const {
    for (; begin < end; begin = word_start(begin) + kWordBits) {
      const uint64_t mask = from(begin) & (end - word_start(begin) < kWordBits ? ~from(end) : kAll);
      uint64_t& word = words_[begin / kWordBits];
      word = value ? word | mask : word & ~mask;
    }
  }
  // Both ends start a word.
  void clear_words(size_t begin, size_t end) const {
    std::fill(words_ + begin / kWordBits, words_ + end / kWordBits, 0);
  }

  // The lowest bit in the range that has that value, or `end`.
  size_t find_first(size_t begin, size_t end, bool value = true) const {
    for (; begin < end; begin = word_start(begin) + kWordBits) {
      const uint64_t found = matching(begin, value) & from(begin);
      if (found != 0) return std::min(end, word_start(begin) + std::countr_zero(found));
    }
    return end;
  }

  // The first bit of the lowest whole byte in the range that is clear, or `end`, which starts a word.
  size_t find_clear_byte(size_t begin, size_t end) const {
    constexpr uint64_t kLowBits = 0x0101010101010101;
    for (; begin < end; begin = word_start(begin) + kWordBits) {
      const uint64_t word = word_at(begin) | ~from(begin);
      const uint64_t found = (word - kLowBits) & ~word & kLowBits << 7;
      if (found != 0) return word_start(begin) + std::countr_zero(found) - 7;
    }
    return end;
  }

  // The highest bit in the range that has that value, or kNone.
  size_t find_last(size_t begin, size_t end, bool value = true) const {
    for (; begin < end; end = word_start(end - 1)) {
      const uint64_t found = matching(end - 1, value) << (-end % kWordBits);
      if (found == 0) continue;
      const size_t index = end - 1 - std::countl_zero(found);
      return index >= begin ? index : kNone;
    }
    return kNone;
  }

 private:
  static constexpr uint64_t kAll = ~uint64_t{0};

  static size_t word_start(size_t index) { return index - index % kWordBits; }
  static uint64_t bit(size_t index) { return uint64_t{1} << (index % kWordBits); }
  static uint64_t from(size_t index) { return kAll << (index % kWordBits); }
  std::atomic_ref<uint64_t> place_of(size_t index) const { return std::atomic_ref(words_[index / kWordBits]); }
  uint64_t matching(size_t index, bool value) const { return value ? word_at(index) : ~word_at(index); }

  uint64_t* words_;
};

}  // namespace craton::vm
