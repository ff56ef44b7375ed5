// Logic, shifts and bit fields.

#include "cuda-sim/isa/handler.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kLogicTypes = "pred b16 b32 b64";

// A defined operand of all zeros decides an `and`, and one of all ones an `or`, whatever the other operand is.
template <bool kIsAnd>
const Instruction* and_or(const Instruction& instruction, Thread& thread) {
  Value a = thread[instruction.slots[1]];
  Value b = thread[instruction.slots[2]];
  auto decides = [&](Value x) { return x.poison == 0 && extend(kIsAnd ? x.bits : ~x.bits, instruction.type) == 0; };
  Poison poison = std::max(a.poison, b.poison);
  if (poison != 0 && (decides(a) || decides(b))) poison = 0;
  thread[instruction.slots[0]] = {kIsAnd ? a.bits & b.bits : a.bits | b.bits, poison};
  return &instruction + 1;
}

uint64_t exclusive_or(uint64_t a, uint64_t b) { return a ^ b; }

template <class T>
bool is_zero(T a) {
  return a == 0;
}

uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint8_t table) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

// Shift counts are clamped to the width, not masked.
template <class T>
uint64_t shift_left(T a, uint32_t count) {
  return count < kBits<T> ? uint64_t{a} << count : 0;
}

template <class T>
T shift_right(T a, uint32_t count) {
  if (count < kBits<T>) return a >> count;
  return std::is_signed_v<T> ? a >> (kBits<T> - 1) : 0;
}

template <bool kLeft, bool kClamps>
uint32_t funnel_shift(uint32_t low, uint32_t high, uint32_t count) {
  count = kClamps ? std::min(count, 32U) : count % 32;
  uint64_t both = uint64_t{high} << 32 | low;
  return kLeft ? both << count >> 32 : both >> count;
}

template <class T>
uint32_t population(T a) {
  return std::popcount(a);
}

template <class T>
uint32_t leading_zeros(T a) {
  return std::countl_zero(a);
}

template <class T>
T reverse(T a) {
  T result = 0;
  for (unsigned i = 0; i < kBits<T>; ++i) result = result << 1 | (a >> i & 1);
  return result;
}

// The highest bit that differs from the sign, or -1.
template <class T>
uint32_t find_highest(T a, bool as_shift) {
  int position = std::bit_width(static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a)) - 1;
  return as_shift && position >= 0 ? kBits<T> - 1 - position : position;
}

uint64_t low_ones(unsigned count) { return count < 64 ? (uint64_t{1} << count) - 1 : ~uint64_t{0}; }

template <class T>
uint64_t extract_field(T a, uint8_t position, uint8_t length) {
  if (length == 0) return 0;
  auto field = static_cast<uint64_t>(shift_right(a, position));
  bool is_negative = std::is_signed_v<T> && (field >> std::min(length - 1, 63) & 1) != 0;
  return is_negative ? field | ~low_ones(length) : field & low_ones(length);
}

uint64_t insert_field(uint64_t field, uint64_t base, uint8_t position, uint8_t length) {
  uint64_t mask = shift_left(low_ones(length), position);
  return (base & ~mask) | (shift_left(field, position) & mask);
}

uint32_t permute(uint32_t low, uint32_t high, uint32_t selectors) {
  uint64_t both = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    unsigned selector = selectors >> (4 * i);
    auto byte = static_cast<int8_t>(both >> (8 * (selector & 7)));
    result |= uint32_t{static_cast<uint8_t>((selector & 8) != 0 ? byte >> 7 : byte)} << (8 * i);
  }
  return result;
}

template <Handler kHandler>
void decode_logic(Decoder& decoder) {
  Type type = decoder.instruction.type = take_arithmetic_type(decoder, kLogicTypes);
  decoder.operands(type, {type, type});
  decoder.instruction.run = kHandler;
}

// A predicate's register holds exactly 0 or 1.
void decode_not(Decoder& decoder) {
  Type type = take_arithmetic_type(decoder, kLogicTypes);
  decoder.operands(type, {type});
  decoder.push(decoder.symbols.constant(low_ones(type.bits)));
  decoder.instruction.run = kLifted<exclusive_or>;
}

void decode_cnot(Decoder& decoder) {
  Type type = take_arithmetic_type(decoder, "b16 b32 b64");
  decoder.operands(type, {type});
  decoder.instruction.run = CUDA_SIM_LIFT(for_unsigned, type, is_zero);
}

void decode_lop3(Decoder& decoder) {
  decoder.operands(decoder.take_type("b32"), {kB32, kB32, kB32, kU32});
  decoder.instruction.run = kLifted<look_up>;
}

void decode_shl(Decoder& decoder) {
  Type type = take_arithmetic_type(decoder, "b16 b32 b64");
  decoder.operands(type, {type, kU32});
  decoder.instruction.run = CUDA_SIM_LIFT(for_unsigned, type, shift_left);
}

void decode_shr(Decoder& decoder) {
  Type type = take_arithmetic_type(decoder, "b16 b32 b64 u16 u32 u64 s16 s32 s64");
  decoder.operands(type, {type, kU32});
  decoder.instruction.run = CUDA_SIM_LIFT(for_integer, type, shift_right);
}

void decode_shf(Decoder& decoder) {
  constexpr Handler kHandlers[2][2] = {{kLifted<funnel_shift<false, false>>, kLifted<funnel_shift<false, true>>},
                                       {kLifted<funnel_shift<true, false>>, kLifted<funnel_shift<true, true>>}};
  decoder.instruction.run = kHandlers[decoder.require_any("r l")][decoder.require_any("wrap clamp")];
  decoder.operands(decoder.take_type("b32"), {kB32, kB32, kU32});
}

void decode_count(Decoder& decoder) {
  Type type = decoder.take_type("b32 b64");
  decoder.operands(kU32, {type});
  decoder.instruction.run = decoder.opcode() == "popc" ? CUDA_SIM_LIFT(for_unsigned, type, population)
                                                       : CUDA_SIM_LIFT(for_unsigned, type, leading_zeros);
}

void decode_brev(Decoder& decoder) {
  Type type = decoder.take_type("b32 b64");
  decoder.operands(type, {type});
  decoder.instruction.run = CUDA_SIM_LIFT(for_unsigned, type, reverse);
}

void decode_bfind(Decoder& decoder) {
  Type type = decoder.take_type("u32 u64 s32 s64");
  decoder.operands(kU32, {type});
  decoder.push(decoder.symbols.constant(decoder.take("shiftamt") ? 1 : 0));
  decoder.instruction.run = CUDA_SIM_LIFT(for_integer, type, find_highest);
}

void decode_bfe(Decoder& decoder) {
  Type type = decoder.take_type("u32 u64 s32 s64");
  decoder.operands(type, {type, kU32, kU32});
  decoder.instruction.run = CUDA_SIM_LIFT(for_integer, type, extract_field);
}

void decode_bfi(Decoder& decoder) {
  Type type = decoder.take_type("b32 b64");
  decoder.operands(type, {type, type, kU32, kU32});
  decoder.instruction.run = kLifted<insert_field>;
}

void decode_prmt(Decoder& decoder) {
  decoder.operands(decoder.take_type("b32"), {kB32, kB32, kB32});
  decoder.instruction.run = kLifted<permute>;
}

constexpr Opcode kOpcodes[] = {
    {"and", decode_logic<and_or<true>>},
    {"or", decode_logic<and_or<false>>},
    {"xor", decode_logic<kLifted<exclusive_or>>},
    {"not", decode_not},
    {"cnot", decode_cnot},
    {"lop3", decode_lop3},
    {"shl", decode_shl},
    {"shr", decode_shr},
    {"shf", decode_shf},
    {"popc", decode_count},
    {"clz", decode_count},
    {"brev", decode_brev},
    {"bfind", decode_bfind},
    {"bfe", decode_bfe},
    {"bfi", decode_bfi},
    {"prmt", decode_prmt},
};

}  // namespace

std::span<const Opcode> bit_opcodes() { return kOpcodes; }

}  // namespace craton::sim
