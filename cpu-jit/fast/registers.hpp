#pragma once

#include <cstdint>
#include <vector>

#include "cpu-jit/fast/schedule.hpp"
#include "cpu-jit/fast/selection.hpp"

// Gives each value one place for all its life, so that an exit's description holds wherever it is taken, and no edge
// needs moves but for its phis. The most densely used values choose first.
namespace craton::jit::fast {

// A bit for each register: the general ones by their encoding, and then xmm0 to xmm15.
using RegisterSet = uint32_t;
inline constexpr int kFirstXmm = 16;

// rax, rcx, rdx and xmm15 are left to the code of each instruction.
inline constexpr RegisterSet kSavedByC = 0b1111'0000'0010'1000;  // rbx, rbp, r12 to r15. A compiled method saves none.
inline constexpr RegisterSet kOtherGeneral = 0b0000'1111'1100'0000;  // rsi, rdi, r8 to r11
inline constexpr RegisterSet kFloating = 0x7FFFU << kFirstXmm;

struct Home {
  enum class Kind : uint8_t { None, Register, Slot };
  Kind kind = Kind::None;
  uint32_t index = 0;
};

struct Allocation {
  std::vector<Home> homes;  // By value. One that nothing uses has none.
  RegisterSet used = 0;
  uint32_t slots = 0;

  // What an instruction's operands and its state are in, and all that is needed later.
  RegisterSet live_before(ir::ValueId inst) const { return occupied[points[inst]]; }
  // The latter alone.
  RegisterSet live_through(ir::ValueId inst) const {
    const RegisterSet result = homes[inst].kind == Home::Kind::Register ? 1U << homes[inst].index : 0;
    return occupied[points[inst] + 1] & ~result;
  }

  std::vector<uint32_t> points;       // By instruction: where it reads. It writes at the next.
  std::vector<RegisterSet> occupied;  // By point.
};

Allocation allocate_registers(const ir::Function& fn, const Schedule& schedule, const Selection& selection);

}  // namespace craton::jit::fast
