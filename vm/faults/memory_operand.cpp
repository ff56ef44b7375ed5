#include "vm/faults/memory_operand.hpp"

#include <algorithm>
#include <initializer_list>

namespace craton::vm {
namespace {

// The opcode maps, as VEX numbers them.
enum Map : uint8_t { OneByte, Escape0F, Escape0F38, Escape0F3A };

struct Opcode {
  const uint8_t* at;
  int map;
  bool is_16_bit = false;
};

bool is_one_of(uint8_t byte, std::initializer_list<uint8_t> bytes) { return std::ranges::count(bytes, byte) != 0; }

Opcode skip_prefixes(const uint8_t* at) {
  bool is_16_bit = false;
  for (; is_one_of(*at, {0x66, 0xF0, 0xF2, 0xF3, 0x2E, 0x3E}); ++at) is_16_bit |= *at == 0x66;
  if ((*at & 0xF0) == 0x40) {  // REX, whose W bit wins.
    is_16_bit &= (*at & 8) == 0;
    ++at;
  }
  switch (*at) {
    case 0xC5: return {at + 2, Escape0F};      // VEX
    case 0xC4: return {at + 3, at[1] & 0x1F};  // VEX
    case 0x62: return {at + 4, at[1] & 7};     // EVEX
    case 0x0F:
      if (at[1] == 0x38) return {at + 2, Escape0F38};
      return at[1] == 0x3A ? Opcode{at + 2, Escape0F3A} : Opcode{at + 1, Escape0F};
    default: return {at, OneByte, is_16_bit};
  }
}

std::optional<size_t> immediate_size_in_one_byte_map(const Opcode& opcode) {
  const uint8_t byte = *opcode.at;
  const int extension = opcode.at[1] >> 3 & 7;
  if (is_one_of(byte, {0x6B, 0x80, 0x83, 0xC0, 0xC1, 0xC6}) || (byte == 0xF6 && extension == 0)) return 1;
  if (is_one_of(byte, {0x69, 0x81, 0xC7}) || (byte == 0xF7 && extension == 0)) return opcode.is_16_bit ? 2 : 4;
  const bool is_arithmetic = byte < 0x40 && (byte & 7) < 4;
  const bool is_move = byte == 0x63 || (byte >= 0x84 && byte <= 0x8B);  // With TEST and XCHG.
  const bool is_unary = is_one_of(byte, {0xD0, 0xD1, 0xD2, 0xD3, 0xF6, 0xF7}) || (byte >= 0xFE && extension < 2);
  return is_arithmetic || is_move || is_unary ? std::optional<size_t>(0) : std::nullopt;
}

// None for an instruction that find_memory_operand refuses.
std::optional<size_t> immediate_size(const Opcode& opcode) {
  const uint8_t byte = *opcode.at;
  switch (opcode.map) {
    case OneByte: return immediate_size_in_one_byte_map(opcode);
    case Escape0F: return is_one_of(byte, {0x70, 0x71, 0x72, 0x73, 0xA4, 0xAC, 0xBA, 0xC2, 0xC4, 0xC6}) ? 1 : 0;
    case Escape0F38: return is_one_of(byte & 0xFC, {0x90, 0xA0}) ? std::nullopt : std::optional<size_t>(0);
    case Escape0F3A: return 1;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<MemoryOperand> find_memory_operand(const uint8_t* instruction) {
  const Opcode opcode = skip_prefixes(instruction);
  const std::optional<size_t> immediate = immediate_size(opcode);
  const uint8_t* const modrm = opcode.at + 1;
  const int mode = *modrm >> 6;
  if (!immediate || mode == 3) return std::nullopt;
  const bool has_sib = (*modrm & 7) == 4;
  const bool has_no_base = mode == 0 && (modrm[has_sib ? 1 : 0] & 7) == 5;
  const size_t displacement = mode == 2 || has_no_base ? 4 : mode;
  const size_t begin = modrm - instruction;
  const size_t end = begin + (has_sib ? 2 : 1) + displacement;
  return MemoryOperand{begin, end, end + *immediate};
}

}  // namespace craton::vm
