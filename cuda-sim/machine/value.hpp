#pragma once

#include <cstdint>
#include <string>

namespace craton::sim {

// Why a value is undefined and on which PTX line it became so, or 0 for a defined value. An operation passes on the
// greatest poison among its operands, so the origin survives until the value is used.
using Poison = uint32_t;

enum class Cause : uint8_t { UnsetRegister = 1, UndefinedMemory, Division, AbsentLane };

constexpr Poison make_poison(Cause cause, uint32_t line) { return line << 8 | static_cast<uint32_t>(cause); }

// Ends the launch because a poisoned value is used as `use`.
[[noreturn]] void poison_reaches(const char* use, Poison poison);

// A register. Bits above the width that an instruction names are ignored.
struct Value {
  uint64_t bits = 0;
  Poison poison = 0;

  uint64_t defined_as(const char* use) const {
    if (poison != 0) poison_reaches(use, poison);
    return bits;
  }
};

}  // namespace craton::sim
