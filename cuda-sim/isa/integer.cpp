// Integer arithmetic. Sums and low products are computed in 64 bits whatever the type, since a register's upper bits
// are ignored.

#include <limits>

#include "cuda-sim/isa/handler.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kIntegers = "u16 u32 u64 s16 s32 s64";

template <class T>
using Widest = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;

uint64_t add(uint64_t a, uint64_t b) { return a + b; }
uint64_t subtract(uint64_t a, uint64_t b) { return a - b; }
uint64_t negate(uint64_t a) { return -a; }
uint64_t multiply_low(uint64_t a, uint64_t b, uint64_t addend) { return a * b + addend; }

template <class T>
uint64_t multiply_high(T a, T b, uint64_t addend) {
  return static_cast<uint64_t>(Widest<T>{a} * b >> kBits<T>) + addend;
}

template <class T>
uint64_t multiply_wide(T a, T b, uint64_t addend) {
  return static_cast<uint64_t>(a) * static_cast<uint64_t>(b) + addend;
}

template <int kSign>
int32_t add_saturating(int32_t a, int32_t b) {
  return std::clamp<int64_t>(int64_t{a} + kSign * int64_t{b}, INT32_MIN, INT32_MAX);
}

template <class T>
bool has_quotient(T a, T b) {
  return b != 0 && !(std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == static_cast<T>(-1));
}

template <class T>
std::optional<T> quotient(T a, T b) {
  return has_quotient(a, b) ? std::optional<T>(a / b) : std::nullopt;
}

template <class T>
std::optional<T> remainder(T a, T b) {
  return has_quotient(a, b) ? std::optional<T>(a % b) : std::nullopt;
}

template <class T>
T minimum(T a, T b) {
  return std::min(a, b);
}

template <class T>
T maximum(T a, T b) {
  return std::max(a, b);
}

template <class T>
uint64_t sum_of_difference(T a, T b, uint64_t addend) {
  return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b)) + addend;
}

template <class T>
uint64_t absolute(T a) {
  return sum_of_difference<T>(a, 0, 0);
}

// Extended precision. The slots are: result, a, b, addend, carry in, carry out.
enum class Term : uint8_t { Sum, Difference, LowProduct, HighProduct };

template <class T>
const Instruction* with_carry(const Instruction& instruction, Thread& thread) {
  using Unsigned = std::make_unsigned_t<T>;
  auto operand = [&](size_t i) { return thread[instruction.slots[i]]; };
  auto a = static_cast<T>(operand(1).bits);
  auto b = static_cast<T>(operand(2).bits);
  auto low = [](auto bits) -> unsigned __int128 { return static_cast<Unsigned>(bits); };
  unsigned __int128 total = low(operand(3).bits) + operand(4).bits;
  switch (static_cast<Term>(instruction.mode)) {
    case Term::Sum: total += low(a) + low(b); break;
    case Term::Difference: total = low(a) - low(b) - total; break;
    case Term::LowProduct: total += low(multiply_wide(a, b, 0)); break;
    case Term::HighProduct: total += low(multiply_high(a, b, 0)); break;
  }
  Poison poison = std::max({operand(1).poison, operand(2).poison, operand(3).poison, operand(4).poison});
  thread[instruction.slots[0]] = {static_cast<uint64_t>(total), poison};
  thread[instruction.slots[5]] = {static_cast<uint64_t>(total >> kBits<T> & 1), poison};
  return &instruction + 1;
}

// Decodes the instruction if it is one of addc, subc and madc, or has .cc.
bool decode_carrying(Decoder& decoder, Term term) {
  bool reads_carry = decoder.opcode().ends_with('c');
  bool writes_carry = decoder.take("cc");
  if (!reads_carry && !writes_carry) return false;
  Type type = decoder.take_type("u32 u64 s32 s64");
  Slot zero = decoder.symbols.constant(0);
  decoder.operands(type, {type, type});
  term >= Term::LowProduct ? decoder.source(type) : decoder.push(zero);
  decoder.push(reads_carry ? kCarrySlot : zero);
  decoder.push(writes_carry ? kCarrySlot : kSinkSlot);
  decoder.instruction.mode = static_cast<uint16_t>(term);
  decoder.instruction.run = for_integer(type, []<class T>() { return &with_carry<T>; });
  return true;
}

Type decode_binary(Decoder& decoder) {
  Type type = take_arithmetic_type(decoder, kIntegers);
  decoder.operands(type, {type, type});
  return type;
}

template <Term kTerm>
void decode_additive(Decoder& decoder) {
  if (decode_carrying(decoder, kTerm)) return;
  constexpr bool kAdds = kTerm == Term::Sum;
  if (decode_binary(decoder) == Type{Type::Kind::Signed, 32}) take_saturate(decoder);
  Handler wrapping = kAdds ? kLifted<add> : kLifted<subtract>;
  decoder.instruction.run = decoder.instruction.saturate ? kLifted<add_saturating<(kAdds ? 1 : -1)>> : wrapping;
}

// mul is mad with nothing to add.
void decode_multiply(Decoder& decoder) {
  enum Part : uint8_t { Low, High, Wide };
  size_t part = decoder.require_any("lo hi wide");
  bool adds = decoder.opcode() != "mul";
  if (adds && part != Wide && decode_carrying(decoder, part == Low ? Term::LowProduct : Term::HighProduct)) return;
  if (decoder.opcode() == "madc") decoder.refuse("needs .lo or .hi");
  Type type = take_arithmetic_type(decoder, part == Wide ? "u16 u32 s16 s32" : kIntegers);
  Type result = part == Wide ? Type{type.kind, static_cast<uint8_t>(2 * type.bits)} : type;
  decoder.operands(result, {type, type});
  adds ? decoder.source(result) : decoder.push(decoder.symbols.constant(0));
  const Handler by_part[] = {kLifted<multiply_low>, CUDA_SIM_LIFT(for_integer, type, multiply_high),
                             CUDA_SIM_LIFT(for_integer, type, multiply_wide)};
  decoder.instruction.run = by_part[part];
}

void decode_div(Decoder& decoder) {
  decoder.instruction.run = CUDA_SIM_LIFT(for_integer, decode_binary(decoder), quotient);
}

void decode_rem(Decoder& decoder) {
  decoder.instruction.run = CUDA_SIM_LIFT(for_integer, decode_binary(decoder), remainder);
}

void decode_extreme(Decoder& decoder) {
  Type type = decode_binary(decoder);
  if (type == Type{Type::Kind::Signed, 32}) decoder.forbid_if_generated("ptxas can lose a negation that feeds it");
  decoder.instruction.run =
      decoder.opcode() == "min" ? CUDA_SIM_LIFT(for_integer, type, minimum) : CUDA_SIM_LIFT(for_integer, type, maximum);
}

Type decode_signed_unary(Decoder& decoder) {
  Type type = take_arithmetic_type(decoder, "s16 s32 s64");
  decoder.operands(type, {type});
  return type;
}

void decode_neg(Decoder& decoder) {
  if (decode_signed_unary(decoder).bits == 32) decoder.forbid_if_generated("ptxas can lose the negation");
  decoder.instruction.run = kLifted<negate>;
}

void decode_abs(Decoder& decoder) {
  decoder.forbid_if_generated("ptxas assumes that the result is never negative");
  decoder.instruction.run = CUDA_SIM_LIFT(for_integer, decode_signed_unary(decoder), absolute);
}

void decode_sad(Decoder& decoder) {
  Type type = decode_binary(decoder);
  decoder.source(type);
  decoder.instruction.run = CUDA_SIM_LIFT(for_integer, type, sum_of_difference);
}

constexpr Opcode kOpcodes[] = {
    {"add", decode_additive<Term::Sum>},
    {"addc", decode_additive<Term::Sum>},
    {"sub", decode_additive<Term::Difference>},
    {"subc", decode_additive<Term::Difference>},
    {"mul", decode_multiply},
    {"mad", decode_multiply},
    {"madc", decode_multiply},
    {"div", decode_div},
    {"rem", decode_rem},
    {"min", decode_extreme},
    {"max", decode_extreme},
    {"neg", decode_neg},
    {"abs", decode_abs},
    {"sad", decode_sad},
};

}  // namespace

std::span<const Opcode> integer_opcodes() { return kOpcodes; }

}  // namespace craton::sim
