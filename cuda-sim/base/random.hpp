#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace craton::sim {

// SplitMix64's finaliser: a bijection that spreads every input bit over the output.
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// The source of every choice that hardware leaves open. Unlike <random>'s distributions, it gives the same choices
// for a seed with any standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(scramble(seed)) {}

  uint64_t next() { return scramble(state_ += 0x9E3779B97F4A7C15); }
  uint32_t below(uint32_t limit) { return ((next() >> 32) * limit) >> 32; }

  template <class T>
  void shuffle(std::span<T> items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

  void fill(std::span<uint8_t> bytes) {
    for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
      uint64_t word = next();
      std::memcpy(&bytes[at], &word, std::min(sizeof word, bytes.size() - at));
    }
  }

 private:
  uint64_t state_;
};

}  // namespace craton::sim
