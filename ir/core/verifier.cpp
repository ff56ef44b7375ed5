#include "ir/core/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/core/loops.hpp"

namespace craton::ir {
namespace {

bool is_state(const Inst& inst) { return inst.op == Op::FrameState || inst.op == Op::FlaggedState; }

// The letter of the op's signature for an operand.
char letter_of(const Inst& inst, size_t operand) {
  const std::string_view signature = info(inst.op).signature;
  return signature[std::min(operand, signature.find_first_of("*>") - 1)];
}

bool fits(const Function& fn, const Inst& inst, char letter, Type type) {
  switch (letter) {
    case 'n': return is_integer(type) || is_floating(type);
    case 'i': return is_integer(type);
    case 'f': return is_floating(type);
    case 'T': return type == inst.type;
    case 'E':
      return type ==
             type_of(info(inst.op).immediate == Immediate::Symbol ? fn.symbol_of(inst).element : inst.element());
    case '=': return type == fn[inst.operands[0]].type;
    case '?': return type != Type::Void;
    case '_': return true;
    default: return Element{letter} == element_for(type);
  }
}

bool is_well_typed(const Function& fn, const Inst& inst) {
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    if (inst.operands[i] != kNoValue && !fits(fn, inst, letter_of(inst, i), fn[inst.operands[i]].type)) return false;
  }
  if (!fits(fn, inst, info(inst.op).signature.back(), inst.type)) return false;
  switch (inst.op) {
    case Op::Convert: return fn[inst.operands[0]].type != inst.type;
    case Op::Bitcast: return fn[inst.operands[0]].type == counterpart(inst.type);
    case Op::FlaggedState: return fn[inst.operands[0]].op == Op::FrameState;
    case Op::Threw: return fn[inst.operands[0]].op == Op::Call;
    case Op::Offered: return fn[inst.operands[0]].op == Op::Offer;
    default: return true;
  }
}

bool fits_successors(Op op, size_t count) {
  if (op == Op::Switch || op == Op::Try) return count >= 1;
  return count == (op == Op::Branch ? 2U : op == Op::Jump ? 1U : 0U);
}

// The checks return what is wrong, or null.
const char* check_block(const Function& fn, BlockId id) {
  const Block& block = fn.blocks[id];
  if (block.insts.empty() || fn.terminator(id).effect() != Effect::Ends) return "has no terminator";
  if (!fits_successors(fn.terminator(id).op, block.successors.size())) return "has the wrong number of successors";
  if (id == kEntry && !block.predecessors.empty()) return "is the entry, but has a predecessor";
  const auto are_mutual = [&](const std::vector<BlockId>& others, std::vector<BlockId> Block::* back) {
    return std::ranges::all_of(others, [&](BlockId other) {
      return other < fn.blocks.size() && std::ranges::count(fn.blocks[other].*back, id) == 1;
    });
  };
  if (!are_mutual(block.successors, &Block::predecessors)) return "is not listed once by its successor";
  return are_mutual(block.predecessors, &Block::successors) ? nullptr : "is not listed once by its predecessor";
}

const char* check_inst(const Function& fn, const Dominators& dominators, const std::vector<size_t>& positions,
                       bool is_compiled, BlockId id, size_t position) {
  const Block& block = fn.blocks[id];
  const Inst& inst = fn[block.insts[position]];
  const bool is_phi = inst.op == Op::Phi;
  if (inst.block != id) return "names another block";
  if (inst.effect() == Effect::Ends && position + 1 != block.insts.size()) return "is not last";
  if (is_phi && position > 0 && fn[block.insts[position - 1]].op != Op::Phi) return "is not among the first";
  const ptrdiff_t expected = is_phi ? std::ssize(block.predecessors) : info(inst.op).operands;
  if (expected >= 0 && std::ssize(inst.operands) != expected) return "has the wrong number of operands";

  const auto exists = [&](ValueId value) { return value < fn.insts.size() && fn[value].block != kNoBlock; };
  const auto comes_before = [&](ValueId value) {
    return fn[value].block == id ? positions[value] < position : dominators.dominates(fn[value].block, id);
  };
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    const ValueId operand = inst.operands[i];
    if (operand == kNoValue && expected < 0 && letter_of(inst, i) == '_') continue;
    if (!exists(operand)) return "uses a value that does not exist";
    const bool defined =
        is_phi ? dominators.dominates(fn[operand].block, block.predecessors[i]) : comes_before(operand);
    if (!defined) return "uses a value before its definition";
  }
  if (inst.state != kNoValue || (is_compiled && needs_state(inst.op))) {
    if (!exists(inst.state) || !is_state(fn[inst.state]) || !comes_before(inst.state))
      return "has no state to leave by";
  }
  return is_well_typed(fn, inst) ? nullptr : "has the wrong types";
}

}  // namespace

Result<void> verify(const Function& fn) {
  if (fn.blocks.empty()) return Error{"the function has no entry"};
  std::vector<size_t> positions(fn.insts.size());
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    if (const char* problem = check_block(fn, block)) return Error{fmt::format("b{} {}", block, problem)};
    for (size_t i = 0; i < fn.blocks[block].insts.size(); ++i) positions[fn.blocks[block].insts[i]] = i;
  }
  const Dominators dominators(fn);
  if (dominators.order().size() != fn.blocks.size()) return Error{"a block is unreachable"};
  const bool is_compiled = std::ranges::any_of(fn.insts, is_state);
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    for (size_t i = 0; i < fn.blocks[block].insts.size(); ++i) {
      if (const char* problem = check_inst(fn, dominators, positions, is_compiled, block, i)) {
        const Inst& inst = fn[fn.blocks[block].insts[i]];
        return Error{fmt::format("{} in b{}, at bci {}, {}", info(inst.op).text, block, inst.position.bci, problem)};
      }
    }
  }
  return {};
}

}  // namespace craton::ir
