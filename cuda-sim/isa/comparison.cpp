// Comparison and selection.

#include "cuda-sim/isa/handler.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kValueTypes = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";

// A comparison is the set of relations for which it is true. An instruction's mode holds that set in its low four
// bits, and above them the truth table that combines the outcome with the predicate operand.
constexpr uint16_t kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;
constexpr unsigned kTableShift = 4;
constexpr uint16_t kAnd = 0b1000, kOr = 0b1110, kXor = 0b0110;

constexpr std::string_view kOrderedNames = "eq ne lt le gt ge num";
constexpr uint16_t kOrdered[] = {
    kEqual, kLess | kGreater, kLess, kLess | kEqual, kGreater, kGreater | kEqual, kLess | kEqual | kGreater};

uint16_t take_relations(Decoder& decoder, Type type) {
  if (type.is_float()) {
    if (decoder.take("nan")) return kUnordered;
    if (std::optional<size_t> i = decoder.take_any("equ neu ltu leu gtu geu")) return kOrdered[*i] | kUnordered;
    return kOrdered[decoder.require_any(kOrderedNames)];
  }
  if (type.kind == Type::Kind::Unsigned) {
    if (std::optional<size_t> i = decoder.take_any("eq ne lo ls hi hs")) return kOrdered[*i];
  }
  return kOrdered[decoder.require_any(type.kind == Type::Kind::Bits ? "eq ne" : "eq ne lt le gt ge")];
}

// The slots are: result, its complement, a, b, the predicate operand. The offset is the value that stands for true.
template <class T>
const Instruction* compare(const Instruction& instruction, Thread& thread) {
  Value left = thread[instruction.slots[2]];
  Value right = thread[instruction.slots[3]];
  Value other = thread[instruction.slots[4]];
  T a = from_bits<T>(instruction, left.bits);
  T b = from_bits<T>(instruction, right.bits);
  uint16_t relation = a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
  unsigned holds = (instruction.mode & relation) != 0 ? 1 : 0;
  unsigned table = instruction.mode >> kTableShift >> ((other.bits != 0) != instruction.operand_negated ? 2 : 0);
  bool is_decided = (table & 1) == (table >> 1 & 1);
  Poison poison = is_decided ? other.poison : std::max({left.poison, right.poison, other.poison});
  auto truth = static_cast<uint64_t>(instruction.offset);
  thread[instruction.slots[0]] = {(table >> holds & 1) * truth, poison};
  thread[instruction.slots[1]] = {(table >> (1 - holds) & 1) * truth, poison};
  return &instruction + 1;
}

// Poison in the operand that is not chosen does no harm.
const Instruction* select(const Instruction& instruction, Thread& thread) {
  Value condition = thread[instruction.slots[3]];
  Value chosen = thread[instruction.slots[(condition.bits != 0) != instruction.operand_negated ? 1 : 2]];
  thread[instruction.slots[0]] = {chosen.bits, std::max(chosen.poison, condition.poison)};
  return &instruction + 1;
}

template <class T>
bool is_in_classes(T a, uint32_t classes) {
  return (classes >> std::fpclassify(a) & 1) != 0;
}

void decode_comparison(Decoder& decoder, uint64_t truth) {
  Type type = decoder.take_type(kValueTypes);
  if (type == kF32) take_flush(decoder);
  decoder.source(type);
  decoder.source(type);
  constexpr uint16_t kTables[] = {kAnd, kOr, kXor};
  std::optional<size_t> combination = decoder.take_any("and or xor");
  combination ? decoder.negatable_predicate() : decoder.push(kTrueSlot);
  decoder.instruction.mode = take_relations(decoder, type) | kTables[combination.value_or(0)] << kTableShift;
  decoder.instruction.offset = static_cast<int64_t>(truth);
  auto choose = []<class T>() { return &compare<T>; };
  decoder.instruction.run = type.is_float() ? for_float(type, choose) : for_integer(type, choose);
}

void decode_setp(Decoder& decoder) {
  decoder.destination_and_predicate(kPredicate);
  decode_comparison(decoder, 1);
}

void decode_set(Decoder& decoder) {
  Type result = decoder.take_type("u32 s32 f32");
  decoder.destination(result);
  decoder.push(kSinkSlot);
  decode_comparison(decoder, result == kF32 ? std::bit_cast<uint32_t>(1.0F) : UINT32_MAX);
}

void decode_selp(Decoder& decoder) {
  Type type = decoder.take_type(kValueTypes);
  decoder.operands(type, {type, type});
  decoder.negatable_predicate();
  decoder.instruction.run = select;
}

void decode_testp(Decoder& decoder) {
  constexpr uint32_t kNan = 1 << FP_NAN, kInfinite = 1 << FP_INFINITE, kSubnormal = 1 << FP_SUBNORMAL;
  constexpr uint32_t kNormal = 1 << FP_NORMAL | 1 << FP_ZERO;  // PTX counts the zeros as normal.
  constexpr uint32_t kClasses[] = {kNormal | kSubnormal, kInfinite, ~kNan, kNan, kNormal, kSubnormal};
  Type type = decoder.take_type("f32 f64");
  decoder.operands(kPredicate, {type});
  size_t test = decoder.require_any("finite infinite number notanumber normal subnormal");
  decoder.push(decoder.symbols.constant(kClasses[test]));
  decoder.instruction.run = CUDA_SIM_LIFT(for_float, type, is_in_classes);
}

constexpr Opcode kOpcodes[] = {
    {"setp", decode_setp},
    {"set", decode_set},
    {"selp", decode_selp},
    {"testp", decode_testp},
};

}  // namespace

std::span<const Opcode> comparison_opcodes() { return kOpcodes; }

}  // namespace craton::sim
