#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/descriptor.hpp"
#include "ir/core/constant.hpp"
#include "ir/core/op.hpp"

namespace craton::ir {

// An instruction, which is also the value that it yields.
using ValueId = uint32_t;
using BlockId = uint32_t;
inline constexpr ValueId kNoValue = UINT32_MAX;
inline constexpr BlockId kNoBlock = UINT32_MAX;
inline constexpr BlockId kEntry = 0;

// The type of an array's elements.
using Element = classfile::Type;

// The type of a Java value on the operand stack.
Type type_of(classfile::Type java_type);
// The element that holds a value of that type.
constexpr Element element_for(Type type) { return static_cast<Element>("VZIJFDLX"[static_cast<size_t>(type)]); }

// Whether storing an Int in such an element, and loading it again, is a Narrow.
constexpr bool is_narrow(Element element) {
  return element == Element::Byte || element == Element::Char || element == Element::Short;
}

// Arrays whose elements are in different classes are different arrays. Bytes and booleans share their bytecodes.
size_t alias_class(Element element);

// The bytecode that an instruction came from. One that a pass has made up has the default.
struct Position {
  // NOLINTNEXTLINE(google-explicit-constructor): a bci alone is a place in the function's own method.
  constexpr Position(uint32_t bci = 0, uint32_t inlining = 0) : bci(bci), inlining(inlining) {}
  auto operator<=>(const Position&) const = default;

  uint32_t bci;
  uint32_t inlining;  // 0, or the number of the inlined call that it is in.
};

enum class Ordering : uint8_t { Plain, Opaque, Acquire, Release, AcquireRelease, Volatile, Publication };

// Something of the running VM's that an op names: a class, a field, a method, a C function or a way to access memory.
struct Symbol {
  std::string_view name;
  const void* address = nullptr;
  int64_t offset = 0;
  Element element = Element::Void;
  Ordering ordering = Ordering::Plain;

  bool operator==(const Symbol&) const = default;
};

struct Inst {
  Op op = Op::Const;
  Type type = Type::Void;
  std::vector<ValueId> operands = {};
  int64_t immediate = 0;
  Position position = {};
  BlockId block = kNoBlock;  // kNoBlock once erased.
  ValueId state = kNoValue;  // In a compiled method, if the op needs one: a FrameState or a FlaggedState.

  Effect effect() const { return info(op).effect; }
  Condition condition() const { return static_cast<Condition>(immediate); }
  Element element() const { return static_cast<Element>(immediate); }
  uint16_t pool_index() const { return immediate; }
};

// For an op that Reads or Writes: accesses in different classes never touch the same memory.
inline constexpr size_t kAliasClasses = 64;
size_t alias_class(const Inst& access);

// Two blocks are joined by at most one edge.
struct Block {
  std::vector<ValueId> insts;  // Phis first, and one that Ends last.
  std::vector<BlockId> predecessors;
  std::vector<BlockId> successors;
};

// Code in SSA form. The entry block has no predecessors. Adding an instruction or a block invalidates references to
// the others, but never their ids.
struct Function {
  std::vector<Inst> insts;
  std::vector<Block> blocks;
  std::vector<Symbol> symbols = {};

  Inst& operator[](ValueId value) { return insts[value]; }
  const Inst& operator[](ValueId value) const { return insts[value]; }
  const Inst& terminator(BlockId block) const { return insts[blocks[block].insts.back()]; }
  std::optional<Bits> constant(ValueId value) const;
  // What `phi` takes when control comes from `predecessor`.
  ValueId incoming(ValueId phi, BlockId predecessor) const;
  std::vector<ValueId> phis(BlockId block) const;

  const Symbol& symbol_of(const Inst& inst) const { return symbols[inst.immediate]; }

  int64_t add_symbol(const Symbol& symbol);
  BlockId add_block();
  // Puts a phi after the block's phis, and anything else last but before the terminator, if there is one.
  ValueId add(BlockId block, Inst inst);
  // The new instruction takes the position of `next`, which must not be a phi.
  ValueId add_before(ValueId next, Inst inst);
  ValueId add_constant(Type type, Bits bits);
  void move(ValueId value, BlockId block);
  // Moves the instructions that `wanted` picks to the start of their block, and keeps the order within both kinds.
  template <typename Predicate>
  void bring_forward(BlockId block, Predicate wanted) {
    std::vector<ValueId> parts[2];
    for (const ValueId value : blocks[block].insts) parts[wanted(value) ? 0 : 1].push_back(value);
    parts[0].insert(parts[0].end(), parts[1].begin(), parts[1].end());
    blocks[block].insts.swap(parts[0]);
  }
  void erase(ValueId value);
  // Takes out of the blocks' lists each instruction whose `block` no longer names that block.
  void sweep();
  void replace_uses(ValueId value, ValueId replacement);

  // The caller gives the phis of `to` their new operand.
  void add_edge(BlockId from, BlockId to);
  // Drops the phi operands too. The caller mends the terminator of `from`.
  void remove_edge(BlockId from, BlockId to);
  // Returns the new block between the two.
  BlockId split_edge(BlockId from, BlockId to);
  // The same for the edges from several blocks. Each phi of `to` takes its operands for them from one in the new block.
  BlockId funnel(const std::vector<BlockId>& sources, BlockId to);
  // Makes `block` jump to one of its successors, and removes its other edges.
  void keep_only_edge(BlockId block, BlockId successor);
};

// The nodes that `first` reaches, each before its successors except along back edges. A later successor comes first.
std::vector<uint32_t> reverse_postorder(const std::vector<std::vector<uint32_t>>& successors, uint32_t first = 0);
// A handler comes after all the blocks that it covers.
std::vector<BlockId> reverse_postorder(const Function& fn);

// Replacements that are collected one by one and made in a single sweep.
class Replacements {
 public:
  void add(ValueId value, ValueId replacement);
  ValueId resolve(ValueId value) const;
  // Also erases what was replaced. Returns whether there was any.
  bool apply(Function& fn) const;

 private:
  std::vector<ValueId> replacement_;
};

// For each value, the instructions that use it, once per use.
std::vector<std::vector<ValueId>> find_users(const Function& fn);

}  // namespace craton::ir
