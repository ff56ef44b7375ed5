#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "vm/runtime/class.hpp"

// What the interpreter notes for the compiler. Threads update it without locks, and every counter stops at a ceiling,
// so that hot code soon writes nothing. The compiler guards all that it takes from here.
namespace craton::vm {

template <typename Counter>
[[gnu::no_sanitize("thread")]] inline void count_up(const Counter& counter, Counter ceiling) {
  if (counter < ceiling) [[unlikely]] {
    ++const_cast<Counter&>(counter);
  }
}

inline constexpr uint8_t kMaxBranchCount = 255;
inline constexpr uint16_t kMaxCallCount = 1023;

// A virtual or interface call: the two classes of receiver that have been the most frequent of late.
struct CallProfile {
  Method* resolved;
  int32_t vtable_index;
  std::array<uint32_t, 2> classes{};  // As in Object::class_word.
  std::array<uint16_t, 2> counts{};
  uint16_t others = 0;

  [[gnu::no_sanitize("thread")]] void record(uint32_t class_word) {
    if (class_word == classes[0]) return count_up(counts[0], kMaxCallCount);
    if (class_word == classes[1]) return count_up(counts[1], kMaxCallCount);
    if (others == std::numeric_limits<uint16_t>::max()) return;
    const size_t rarer = counts[1] < counts[0] ? 1 : 0;
    if (classes[rarer] != 0) ++others;
    if (counts[rarer] > 1) {
      --counts[rarer];
    } else {
      classes[rarer] = class_word;
      counts[rarer] = 1;
    }
  }
};

struct Translation;

// Forgets the branches and receivers that have been rare so far. A method's first calls do much that it never does
// again, such as lazy initialisation, and whatever does come again is noted again.
void forget_rare_events(const Translation& translation);

}  // namespace craton::vm
