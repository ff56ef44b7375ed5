#pragma once

#include <cstdint>

namespace craton {

// A thread's rounding mode, trapped exceptions and treatment of subnormals, on the SSE and the x87 unit. The default is
// Java's, which is also the one that a process starts with.
struct FloatingPointMode {
  uint32_t sse = 0x1F80;
  uint16_t x87 = 0x037F;

  static FloatingPointMode current() {
    FloatingPointMode mode;
    asm volatile("stmxcsr %0; fnstcw %1" : "=m"(mode.sse), "=m"(mode.x87) : : "memory");
    return mode;
  }

  // Reading the registers is cheap, and writing them is not. Returns the mode that it found.
  FloatingPointMode apply() const {
    constexpr uint32_t kRaisedExceptions = 0x3F;
    const FloatingPointMode found = current();
    if (((found.sse ^ sse) & ~kRaisedExceptions) != 0) [[unlikely]] {
      asm volatile("ldmxcsr %0" : : "m"(sse) : "memory");
    }
    // An exception that x87 has noted would trap as soon as it was unmasked.
    if (found.x87 != x87) [[unlikely]] {
      asm volatile("fnclex; fldcw %0" : : "m"(x87) : "memory");
    }
    return found;
  }
};

inline constexpr FloatingPointMode kJavaFloatingPoint;

// Sets Java's mode, and at its end restores the one that it found. It belongs around every call from foreign code into
// ours, and around every call of ours to foreign code, which may change the mode: loading a library is one.
class JavaFloatingPointScope {
 public:
  JavaFloatingPointScope() = default;
  JavaFloatingPointScope(const JavaFloatingPointScope&) = delete;
  JavaFloatingPointScope& operator=(const JavaFloatingPointScope&) = delete;
  ~JavaFloatingPointScope() { outer_.apply(); }

 private:
  const FloatingPointMode outer_ = kJavaFloatingPoint.apply();
};

}  // namespace craton
