#pragma once

#include <cstdint>

namespace craton::twins {

// The sequence that java.util.Random specifies, so that a twin works on the same data as its workload.
class JavaRandom {
 public:
  explicit JavaRandom(uint64_t seed) : state_(seed ^ kMultiplier) {}

  // nextInt(1 << count), or nextInt() for 32.
  int32_t bits(int count) {
    state_ = (state_ * kMultiplier + 11) % (uint64_t{1} << 48);
    return static_cast<int32_t>(state_ >> (48 - count));
  }

  int32_t next_int(int32_t bound) {
    if ((bound & (bound - 1)) == 0) return static_cast<int32_t>(int64_t{bound} * bits(31) >> 31);
    while (true) {
      const int64_t drawn = bits(31);
      if (drawn - drawn % bound + bound - 1 <= INT32_MAX) return static_cast<int32_t>(drawn % bound);
    }
  }

  float next_float() { return static_cast<float>(bits(24)) * 0x1p-24F; }

  double next_double() {
    double high = bits(26) * 0x1p-26;
    return high + bits(27) * 0x1p-53;
  }

 private:
  static constexpr uint64_t kMultiplier = 0x5DEECE66D;

  uint64_t state_;
};

}  // namespace craton::twins
