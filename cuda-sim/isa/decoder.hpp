#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cuda-sim/isa/symbols.hpp"

namespace craton::sim {

// Turns one statement into an Instruction. An opcode's decoding function takes the suffixes and operands that it
// knows; a statement with any left over is refused.
class Decoder {
 public:
  // Whether a register may be wider than the instruction's type, as in ld, st and cvt.
  enum class Fit : uint8_t { Exact, OrWider };

  Decoder(Symbols& symbols, const ptx::Statement& statement);

  std::string_view opcode() const { return opcode_; }

  bool take(std::string_view suffix);
  void require(std::string_view suffix);
  // Each takes the first suffix that is among the given words, as in "lo hi wide".
  // take_any() and require_any() return its position in the list.
  std::optional<size_t> take_any(std::string_view words);
  size_t require_any(std::string_view words);
  Type take_type(std::string_view words);
  // Generic if none of these is named.
  Space take_space(std::initializer_list<Space> spaces);
  // The last suffix, if it is a type.
  std::optional<Type> peek_type() const;

  bool has_operand() const { return next_operand_ < statement_.operands.size(); }
  bool next_is(ptx::Operand::Kind kind) const;
  const ptx::Operand& take_operand();

  // Each of these fills the next slots of the instruction.
  void destination(Type type, Fit fit = Fit::Exact) { destination(take_operand(), type, fit); }
  void source(Type type, Fit fit = Fit::Exact) { source(take_operand(), type, fit); }
  void destination(const ptx::Operand& operand, Type type, Fit fit = Fit::Exact);
  void source(const ptx::Operand& operand, Type type, Fit fit = Fit::Exact);
  void operands(Type result, std::initializer_list<Type> sources);
  // "d" or "d|p", as two slots.
  void destination_and_predicate(Type type);
  // "p" or "!p".
  void negatable_predicate();
  // A source, or the address of a variable or function, whose offset goes to the instruction's.
  void source_or_address(Type type);
  // "[base+offset]" in `instruction.space`.
  void address(const ptx::Operand& operand);
  void push(Slot slot) { instruction.slots.at(next_slot_++) = slot; }
  void skip_to(size_t slot) { next_slot_ = slot; }

  Symbol resolve(const ptx::Operand& operand);

  void require_architecture(int architecture) const;
  // Hand-written modules may use what Java's semantics or a bug in ptxas rules out for generated ones.
  void forbid_if_generated(std::string_view why) const;
  [[noreturn]] void refuse(std::string_view why) const;

  Instruction finish();

  Symbols& symbols;
  const ptx::Statement& statement() const { return statement_; }
  Instruction instruction;

 private:
  Slot register_slot(const ptx::Operand& operand, const Symbol& symbol, Type type, Fit fit) const;
  Slot predicate_slot(const ptx::Operand& operand);

  const ptx::Statement& statement_;
  std::string_view opcode_;
  std::vector<std::string_view> suffixes_;
  size_t next_operand_ = 0;
  size_t next_slot_ = 0;
};

// The bits of a literal used as `type`, if it fits.
std::optional<uint64_t> literal_bits(const ptx::Operand& literal, Type type);

struct Opcode {
  std::string_view name;
  void (*decode)(Decoder&);
};

// The instruction set, by chapter. An opcode that has both integer and floating-point forms is in both lists.
std::span<const Opcode> integer_opcodes();
std::span<const Opcode> float_opcodes();
std::span<const Opcode> bit_opcodes();
std::span<const Opcode> comparison_opcodes();
std::span<const Opcode> conversion_opcodes();
std::span<const Opcode> memory_opcodes();
std::span<const Opcode> control_opcodes();
std::span<const Opcode> synchronization_opcodes();

}  // namespace craton::sim
