#include "cuda-sim/isa/decoder.hpp"

#include <algorithm>
#include <bit>

#include "cuda-sim/base/text.hpp"
#include "cuda-sim/machine/memory.hpp"

namespace craton::sim {
namespace {

using OperandKind = ptx::Operand::Kind;

bool accepts(Type wanted, Type declared, Decoder::Fit fit) {
  if (wanted == kPredicate || declared == kPredicate) return wanted == declared;
  bool is_untyped = wanted.kind == Type::Kind::Bits || declared.kind == Type::Kind::Bits;
  if (!is_untyped && wanted.is_float() != declared.is_float()) return false;
  bool may_be_wider = fit == Decoder::Fit::OrWider && !(wanted.is_float() && declared.is_float());
  return declared.bits == wanted.bits || (may_be_wider && declared.bits > wanted.bits);
}

std::optional<uint64_t> integer_bits(uint64_t bits, Type type) {
  if (type.is_float()) return std::nullopt;
  if (type == kPredicate) return bits != 0 ? 1 : 0;
  int64_t high = static_cast<int64_t>(bits) >> (type.bits - 1);
  bool fits = high >= -1 && high <= 1;  // as a signed or as an unsigned number
  return fits ? std::optional(bits) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> literal_bits(const ptx::Operand& literal, Type type) {
  if (literal.kind == OperandKind::Integer) return integer_bits(literal.bits, type);
  if (literal.kind != OperandKind::Float32 && literal.kind != OperandKind::Float64) return std::nullopt;
  if (!type.is_float() && type.kind != Type::Kind::Bits) return std::nullopt;
  if (type.bits == (literal.kind == OperandKind::Float32 ? 32 : 64)) return literal.bits;
  if (type == kF32) return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(literal.bits)));
  if (type == kF64) return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(literal.bits))});
  return std::nullopt;
}

Decoder::Decoder(Symbols& symbols, const ptx::Statement& statement)
    : symbols(symbols), statement_(statement), suffixes_(split(statement.opcode, '.')) {
  opcode_ = suffixes_.front();
  suffixes_.erase(suffixes_.begin());
  instruction.line = statement.line;
  if (statement.guard) {
    instruction.guard = predicate_slot(*statement.guard);
    instruction.guard_negated = statement.guard->negated;
  }
}

void Decoder::refuse(std::string_view why) const { ptx::reject(statement_.line, "{}: {}", statement_.opcode, why); }

void Decoder::forbid_if_generated(std::string_view why) const {
  if (symbols.module().is_generated) refuse(fmt::format("not allowed in generated code, since {}", why));
}

void Decoder::require_architecture(int architecture) const {
  if (symbols.module().architecture < architecture) refuse(fmt::format("needs .target sm_{}", architecture));
}

bool Decoder::take(std::string_view suffix) { return take_any(suffix).has_value(); }

void Decoder::require(std::string_view suffix) {
  if (!take(suffix)) refuse(fmt::format("needs .{}", suffix));
}

std::optional<size_t> Decoder::take_any(std::string_view words) {
  std::vector<std::string_view> list = split(words, ' ');
  auto found = std::ranges::find_first_of(suffixes_, list);
  if (found == suffixes_.end()) return std::nullopt;
  size_t position = std::ranges::find(list, *found) - list.begin();
  suffixes_.erase(found);
  return position;
}

size_t Decoder::require_any(std::string_view words) {
  std::optional<size_t> position = take_any(words);
  if (!position) refuse(fmt::format("needs one of the suffixes {}", words));
  return *position;
}

Type Decoder::take_type(std::string_view words) { return *Type::parse(split(words, ' ')[require_any(words)]); }

Space Decoder::take_space(std::initializer_list<Space> spaces) {
  for (Space space : spaces) {
    if (take(kSpaceNames[static_cast<size_t>(space)])) return space;
  }
  return Space::Generic;
}

std::optional<Type> Decoder::peek_type() const {
  return suffixes_.empty() ? std::nullopt : Type::parse(suffixes_.back());
}

bool Decoder::next_is(OperandKind kind) const {
  return has_operand() && statement_.operands[next_operand_].kind == kind;
}

const ptx::Operand& Decoder::take_operand() {
  if (!has_operand()) refuse("too few operands");
  return statement_.operands[next_operand_++];
}

Symbol Decoder::resolve(const ptx::Operand& operand) {
  if (operand.name.empty()) refuse("expected a name as operand");
  return symbols.resolve(statement_, operand.name);
}

Slot Decoder::register_slot(const ptx::Operand& operand, const Symbol& symbol, Type type, Fit fit) const {
  if (symbol.kind != Symbol::Kind::Register || operand.kind != OperandKind::Name || operand.bits != 0) {
    refuse(fmt::format("expected a register in place of {}", operand.name));
  }
  if (!accepts(type, symbol.type, fit)) {
    refuse(fmt::format("{} is .{}, not .{}", operand.name, symbol.type.name(), type.name()));
  }
  return symbol.slot;
}

Slot Decoder::predicate_slot(const ptx::Operand& operand) {
  if (operand.kind == OperandKind::Integer) return symbols.constant(*literal_bits(operand, kPredicate));
  return register_slot(operand, resolve(operand), kPredicate, Fit::Exact);
}

void Decoder::destination(const ptx::Operand& operand, Type type, Fit fit) {
  if (operand.negated) refuse("a destination cannot be negated");
  push(operand.name == "_" ? kSinkSlot : register_slot(operand, resolve(operand), type, fit));
}

void Decoder::source(const ptx::Operand& operand, Type type, Fit fit) {
  if (operand.negated) refuse("this operand cannot be negated");
  if (operand.name.empty()) {
    std::optional<uint64_t> bits = literal_bits(operand, type);
    if (!bits) refuse(fmt::format("an operand does not fit .{}", type.name()));
    return push(symbols.constant(*bits));
  }
  Symbol symbol = resolve(operand);
  bool is_special = symbol.kind == Symbol::Kind::SpecialRegister && accepts(type, symbol.type, Fit::OrWider);
  push(is_special ? symbol.slot : register_slot(operand, symbol, type, fit));
}

void Decoder::operands(Type result, std::initializer_list<Type> sources) {
  destination(result);
  for (Type type : sources) source(type);
}

void Decoder::destination_and_predicate(Type type) {
  const ptx::Operand& operand = take_operand();
  if (operand.kind == OperandKind::Pair) {
    destination(operand.parts[0], type);
    destination(operand.parts[1], kPredicate);
  } else {
    destination(operand, type);
    push(kSinkSlot);
  }
}

void Decoder::negatable_predicate() {
  const ptx::Operand& operand = take_operand();
  instruction.operand_negated = operand.negated;
  push(predicate_slot(operand));
}

void Decoder::source_or_address(Type type) {
  const ptx::Operand& operand = take_operand();
  if (operand.kind != OperandKind::Name) return source(operand, type);
  Symbol symbol = resolve(operand);
  if (symbol.kind != Symbol::Kind::Variable && symbol.kind != Symbol::Kind::Function) return source(operand, type);
  bool is_narrow = symbol.kind == Symbol::Kind::Variable && has_window(symbol.space);
  if (type.is_float() || type.bits < (is_narrow ? 32 : 64)) refuse("the address does not fit the type");
  instruction.offset = static_cast<int64_t>(operand.bits);
  push(symbol.slot);
}

void Decoder::address(const ptx::Operand& operand) {
  if (operand.kind != OperandKind::Address) refuse("expected an address in brackets");
  instruction.offset = static_cast<int64_t>(operand.bits);
  if (instruction.offset != static_cast<int32_t>(instruction.offset)) refuse("the offset does not fit 32 bits");
  Symbol symbol = resolve(operand);
  Space& space = instruction.space;
  if (symbol.kind == Symbol::Kind::Variable) {
    // Parameters other than a kernel's own live in the local space.
    bool is_frame_parameter = space == Space::Parameter && symbol.space == Space::Local;
    if (space != Space::Generic && space != symbol.space && !is_frame_parameter) {
      refuse(fmt::format("{} is in another space", operand.name));
    }
    space = symbol.space;
  } else if (symbol.kind != Symbol::Kind::Register || symbol.type.is_float() ||
             symbol.type.bits < (has_window(space) ? 32 : 64)) {
    refuse(fmt::format("{} cannot hold this address", operand.name));
  } else if (space == Space::Parameter && !symbols.function().is_kernel) {
    space = Space::Local;
  }
  instruction.source_type = symbol.type;
  if (!has_window(space)) instruction.visits = symbols.add_slot({});
  push(symbol.slot);
}

Instruction Decoder::finish() {
  if (!suffixes_.empty()) refuse(fmt::format("the suffix .{} is not supported here", suffixes_.front()));
  if (has_operand()) refuse("too many operands");
  return instruction;
}

}  // namespace craton::sim
