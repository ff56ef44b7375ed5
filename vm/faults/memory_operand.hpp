#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace craton::vm {

// Where an x86-64 instruction names its operand in memory, as offsets from its first byte.
struct MemoryOperand {
  size_t begin;  // The ModRM byte.
  size_t end;    // Past the displacement, where an immediate would start.
  size_t instruction_end;
};

// For an instruction that is known to touch memory. None unless it touches just the one place that its ModRM byte
// names, and goes on to the next instruction: not for a gather, a string operation, a push or a call.
std::optional<MemoryOperand> find_memory_operand(const uint8_t* instruction);

}  // namespace craton::vm
