#pragma once

#include <cstdint>
#include <optional>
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

// Whether storing an Int in such an element, and loading it again, is a Narrow.
constexpr bool is_narrow(Element element) {
  return element == Element::Byte || element == Element::Char || element == Element::Short;
}

// Arrays whose elements are in different classes are different arrays. Bytes and booleans share their bytecodes.
inline constexpr size_t kAliasClasses = 8;
size_t alias_class(Element element);

struct Inst {
  Op op = Op::Const;
  Type type = Type::Void;
  std::vector<ValueId> operands = {};
  int64_t immediate = 0;
  uint32_t bci = 0;          // The bytecode that it came from.
  BlockId block = kNoBlock;  // kNoBlock once erased.

  Effect effect() const { return info(op).effect; }
  Condition condition() const { return static_cast<Condition>(immediate); }
  Element element() const { return static_cast<Element>(immediate); }
};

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

  Inst& operator[](ValueId value) { return insts[value]; }
  const Inst& operator[](ValueId value) const { return insts[value]; }
  const Inst& terminator(BlockId block) const { return insts[blocks[block].insts.back()]; }
  std::optional<Bits> constant(ValueId value) const;
  // What `phi` takes when control comes from `predecessor`.
  ValueId incoming(ValueId phi, BlockId predecessor) const;
  std::vector<ValueId> phis(BlockId block) const;

  BlockId add_block();
  // Puts a phi after the block's phis, and anything else last but before the terminator, if there is one.
  ValueId add(BlockId block, Inst inst);
  // The new instruction takes the bci of `position`, which must not be a phi.
  ValueId add_before(ValueId position, Inst inst);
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
  // Makes `block` jump to one of its successors, and removes its other edges.
  void keep_only_edge(BlockId block, BlockId successor);
};

// The nodes that node 0 reaches, each before its successors except along back edges. A later successor comes first.
std::vector<uint32_t> reverse_postorder(const std::vector<std::vector<uint32_t>>& successors);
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
