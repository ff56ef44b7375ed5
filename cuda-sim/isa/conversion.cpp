// Moves between registers, and conversions of numbers and addresses.

#include "cuda-sim/isa/handler.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kNumberTypes = "u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";
constexpr std::string_view kIntegerRoundings = "rni rzi rmi rpi";

using Convert = uint64_t (*)(const Instruction&, Thread&, uint64_t bits);

template <Convert kConvert>
const Instruction* convert(const Instruction& instruction, Thread& thread) {
  Value source = thread[instruction.slots[1]];
  thread[instruction.slots[0]] = {kConvert(instruction, thread, source.bits), source.poison};
  return &instruction + 1;
}

uint64_t plus_offset(const Instruction& instruction, Thread&, uint64_t bits) { return bits + instruction.offset; }

uint64_t is_in_space(const Instruction& instruction, Thread&, uint64_t address) {
  return space_of(address) == instruction.space ? 1 : 0;
}

uint64_t clamp_to(Type type, __int128 value) {
  __int128 limit = __int128{1} << (type.is_signed() ? type.bits - 1 : type.bits);
  return static_cast<uint64_t>(std::clamp<__int128>(value, type.is_signed() ? -limit : 0, limit - 1));
}

uint64_t integer_to_integer(const Instruction& instruction, Thread&, uint64_t bits) {
  uint64_t value = extend(bits, instruction.source_type);
  if (!instruction.saturate) return extend(value, instruction.type);
  return clamp_to(instruction.type,
                  instruction.source_type.is_signed() ? static_cast<int64_t>(value) : __int128{value});
}

template <class To>
uint64_t integer_to_float(const Instruction& instruction, Thread& thread, uint64_t bits) {
  uint64_t value = extend(bits, instruction.source_type);
  To result =
      instruction.source_type.is_signed() ? static_cast<To>(static_cast<int64_t>(value)) : static_cast<To>(value);
  return to_bits(instruction, thread, result);
}

template <class T>
T round_to_integer(const Instruction& instruction, uint64_t bits) {
  T x = from_bits<T>(instruction, bits);
  switch (static_cast<Rounding>(instruction.mode)) {
    case Rounding::Nearest: return std::nearbyint(x);
    case Rounding::Zero: return std::trunc(x);
    case Rounding::Down: return std::floor(x);
    case Rounding::Up: break;
  }
  return std::ceil(x);
}

// Saturates. NaN gives 0, but the sign bit alone when either type has 64 bits.
template <class From>
uint64_t float_to_integer(const Instruction& instruction, Thread&, uint64_t bits) {
  Type type = instruction.type;
  double x = round_to_integer<From>(instruction, bits);
  if (std::isnan(x)) return kBits<From> == 64 || type.bits == 64 ? extend(uint64_t{1} << (type.bits - 1), type) : 0;
  return clamp_to(type, static_cast<__int128>(std::clamp(x, -0x1p64, 0x1p64)));
}

template <class T>
uint64_t float_to_whole_float(const Instruction& instruction, Thread& thread, uint64_t bits) {
  return to_bits(instruction, thread, round_to_integer<T>(instruction, bits));
}

template <class To, class From>
To float_to_float(From x) {
  return static_cast<To>(x);
}

void decode_between_floats(Decoder& decoder, Type to, Type from) {
  Instruction& instruction = decoder.instruction;
  if (to != from) {
    if (to == kF64) return set_rounded_handler(instruction, kLifted<float_to_float<double, float>>, 0);
    set_rounded_handler(instruction, kLifted<float_to_float<float, double>>, decoder.require_any(kRoundings));
  } else if (std::optional<size_t> rounding = decoder.take_any(kIntegerRoundings)) {
    instruction.mode = *rounding;
    instruction.run = for_float(to, []<class T>() { return &convert<float_to_whole_float<T>>; });
  } else {
    instruction.run = for_float(to, []<class T>() { return kLifted<float_to_float<T, T>>; });
  }
}

void decode_cvt(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  Type to = instruction.type = decoder.take_type(kNumberTypes);
  Type from = instruction.source_type = decoder.take_type(kNumberTypes);
  if (to == kF32 || from == kF32) take_flush(decoder);
  take_saturate(decoder);
  decoder.destination(to, Decoder::Fit::OrWider);
  decoder.source(from, Decoder::Fit::OrWider);
  if (to.is_float() && from.is_float()) {
    decode_between_floats(decoder, to, from);
  } else if (to.is_float()) {
    Handler handler = for_float(to, []<class T>() { return &convert<integer_to_float<T>>; });
    set_rounded_handler(instruction, handler, decoder.require_any(kRoundings));
  } else if (from.is_float()) {
    instruction.mode = decoder.require_any(kIntegerRoundings);
    instruction.run = for_float(from, []<class T>() { return &convert<float_to_integer<T>>; });
  } else {
    instruction.run = convert<integer_to_integer>;
  }
}

const Instruction* pack(const Instruction& instruction, Thread& thread) {
  Value whole;
  for (size_t i = 0; i < instruction.count; ++i) {
    Value part = thread[instruction.slots[1 + i]];
    whole.bits |= extend(part.bits, instruction.type) << (i * instruction.type.bits);
    whole.poison = std::max(whole.poison, part.poison);
  }
  thread[instruction.slots[0]] = whole;
  return &instruction + 1;
}

const Instruction* unpack(const Instruction& instruction, Thread& thread) {
  Value whole = thread[instruction.slots[instruction.count]];
  for (size_t i = 0; i < instruction.count; ++i) {
    thread[instruction.slots[i]] = {whole.bits >> (i * instruction.type.bits), whole.poison};
  }
  return &instruction + 1;
}

// The elements of a vector operand that together make up a `whole`.
const std::vector<ptx::Operand>& take_parts(Decoder& decoder, Type whole) {
  const std::vector<ptx::Operand>& parts = decoder.take_operand().parts;
  if (whole.kind != Type::Kind::Bits || (parts.size() != 2 && parts.size() != 4) || parts.size() > whole.bytes()) {
    decoder.refuse("these elements do not make up the type");
  }
  decoder.instruction.count = parts.size();
  decoder.instruction.type = {Type::Kind::Bits, static_cast<uint8_t>(whole.bits / parts.size())};
  return parts;
}

void decode_mov(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  Type type = decoder.take_type("pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
  if (decoder.next_is(ptx::Operand::Kind::Vector)) {
    for (const ptx::Operand& part : take_parts(decoder, type)) decoder.destination(part, instruction.type);
    decoder.source(type);
    instruction.run = unpack;
    return;
  }
  decoder.destination(type);
  if (decoder.next_is(ptx::Operand::Kind::Vector)) {
    for (const ptx::Operand& part : take_parts(decoder, type)) decoder.source(part, instruction.type);
    instruction.run = pack;
  } else {
    decoder.source_or_address(type);
    instruction.run = convert<plus_offset>;
  }
}

void decode_cvta(Decoder& decoder) {
  Space space = decoder.take_space({Space::Global, Space::Constant, Space::Shared, Space::Local, Space::Parameter});
  if (space == Space::Generic) decoder.refuse("needs a space");
  uint64_t base = window(space);
  decoder.destination(decoder.take_type("u64"));
  decoder.source_or_address(kU64);
  decoder.instruction.offset += static_cast<int64_t>(decoder.take("to") ? -base : base);
  decoder.instruction.run = convert<plus_offset>;
}

void decode_isspacep(Decoder& decoder) {
  decoder.instruction.space = decoder.take_space({Space::Global, Space::Shared, Space::Local});
  if (decoder.instruction.space == Space::Generic) decoder.refuse("needs .global, .shared or .local");
  decoder.operands(kPredicate, {kU64});
  decoder.instruction.run = convert<is_in_space>;
}

constexpr Opcode kOpcodes[] = {
    {"mov", decode_mov},
    {"cvt", decode_cvt},
    {"cvta", decode_cvta},
    {"isspacep", decode_isspacep},
};

}  // namespace

std::span<const Opcode> conversion_opcodes() { return kOpcodes; }

}  // namespace craton::sim
