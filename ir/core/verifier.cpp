#include "ir/core/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/core/loops.hpp"

namespace craton::ir {
namespace {

bool is_number(Type type) { return is_integer(type) || is_floating(type); }

// Its operands are the slots of a frame, some of which hold nothing.
bool has_gaps(Op op) { return op == Op::State || op == Op::StateAfter || op == Op::Offer; }

bool is_state(const Inst& inst) { return inst.op == Op::FrameState || inst.op == Op::FlaggedState; }

bool is_well_typed(const Function& fn, const Inst& inst) {
  using enum Type;
  if (has_gaps(inst.op)) return true;
  std::vector<Type> types;
  types.reserve(inst.operands.size());
  for (const ValueId operand : inst.operands) types.push_back(fn[operand].type);
  const auto are = [&](std::initializer_list<Type> expected) { return std::ranges::equal(types, expected); };
  const bool uniform = std::ranges::all_of(types, [&](Type type) { return type == inst.type; });
  const Type accessed = info(inst.op).immediate == Immediate::Symbol ? type_of(fn.symbol_of(inst).element) : Void;
  switch (inst.op) {
    case Op::Phi: return uniform;
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Rem:
    case Op::Neg:
    case Op::Min:
    case Op::Max:
    case Op::Abs: return uniform && is_number(inst.type);
    case Op::And:
    case Op::Or:
    case Op::Reverse:
    case Op::Xor: return uniform && is_integer(inst.type);
    case Op::Floor:
    case Op::Ceil:
    case Op::Rint: return uniform && inst.type == Double;
    case Op::Sqrt: return uniform && is_floating(inst.type);
    case Op::MulHigh: return uniform && inst.type == Long;
    case Op::BitCount:
    case Op::LeadingZeros: return inst.type == Int && is_integer(types[0]);
    case Op::Bitcast: return is_number(inst.type) && are({counterpart(inst.type)});
    case Op::Fma: return uniform && is_floating(inst.type);
    case Op::Shl:
    case Op::Shr:
    case Op::Ushr: return is_integer(inst.type) && are({inst.type, Int});
    case Op::Convert: return is_number(inst.type) && is_number(types[0]) && !uniform;
    case Op::Narrow: return uniform && inst.type == Int;
    case Op::Compare: return inst.type == Bool && types[0] == types[1];
    case Op::Select: return are({Bool, inst.type, inst.type});
    case Op::Length: return inst.type == Int && are({Ref});
    case Op::Load: return inst.type == type_of(inst.element()) && are({Ref, Int});
    case Op::Update:
    case Op::PutElement:
    case Op::Store: return are({Ref, Int, type_of(inst.element())});
    case Op::CheckBounds: return are({Int, Int});
    case Op::CheckZero: return is_integer(types[0]);
    case Op::CheckNull:
    case Op::GetField:
    case Op::CheckCast:
    case Op::InstanceOf:
    case Op::Lock:
    case Op::Unlock:
    case Op::ClassOf:
    case Op::Dispatch:
    case Op::Throw: return are({Ref});
    case Op::NewArray:
    case Op::NewRefArray:
    case Op::NewMultiArray:
    case Op::Allocate:
    case Op::Switch: return std::ranges::count(types, Int) == std::ssize(types);
    case Op::Guard:
    case Op::Branch: return are({Bool});
    case Op::Require:
    case Op::ExitUnless: return are({Int});
    case Op::Array: return inst.type == Ref;
    case Op::GridIndex:
    case Op::GridEnd:
    case Op::TileStart:
    case Op::CopyIndex:
    case Op::ThreadIndex:
    case Op::Setting: return inst.type == Int;
    case Op::Predicated: return inst.type == Ref && are({Bool, Ref});
    case Op::AddressOf: return inst.type == Long;
    case Op::LoadAt: return inst.type == type_of(inst.element()) && are({Ref, Long});
    case Op::StoreAt:
    case Op::UpdateAt: return are({Ref, Long, type_of(inst.element())});
    case Op::Barrier: return inst.type == Void;
    case Op::Cast: return inst.type == Ref && are({Ref, Bool});
    case Op::IsInstance: return inst.type == Bool && are({Ref, Bool});
    case Op::CanStore:
    case Op::BytesEqual: return inst.type == Bool && are({Ref, Ref});
    case Op::LoadField: return inst.type == accessed && are({Ref});
    case Op::StoreField: return are({Ref, accessed});
    case Op::Read:
    case Op::ReadOrdered: return inst.type == accessed && are({Ref, Long});
    case Op::Write:
    case Op::Exchange:
    case Op::FetchAdd: return are({Ref, Long, accessed});
    case Op::CompareExchange: return inst.type == accessed && are({Ref, Long, accessed, accessed});
    case Op::CallPure: return uniform && inst.type == Double;
    case Op::FlaggedState: return is_state(fn[inst.operands[0]]);
    case Op::Threw: return inst.type == Bool && fn[inst.operands[0]].op == Op::Call;
    case Op::Offered: return fn[inst.operands[0]].op == Op::Offer;
    case Op::Const:
    case Op::Param:
    case Op::Caught:
    case Op::Unknown:
    case Op::LoadConstant:
    case Op::GetStatic:
    case Op::New:
    case Op::Thread:
    case Op::Accumulator: return inst.type != Void;
    case Op::PutStatic:
    case Op::PutField:
    case Op::InvokeVirtual:
    case Op::InvokeSpecial:
    case Op::InvokeStatic:
    case Op::InvokeInterface:
    case Op::InvokeDynamic:
    case Op::FrameState:
    case Op::Poll:
    case Op::CheckStack:
    case Op::Fence:
    case Op::KeepAlive:
    case Op::Call:
    case Op::CallNative:
    case Op::Offer:
    case Op::Deoptimize:
    case Op::Unwind:
    case Op::State:
    case Op::StateAfter:
    case Op::Jump:
    case Op::Try:
    case Op::Return: return std::ranges::count(types, Void) == 0;
  }
  return false;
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
  for (const BlockId other : block.successors) {
    if (other >= fn.blocks.size() || std::ranges::count(fn.blocks[other].predecessors, id) != 1) {
      return "is not listed once by its successor";
    }
  }
  for (const BlockId other : block.predecessors) {
    if (other >= fn.blocks.size() || std::ranges::count(fn.blocks[other].successors, id) != 1) {
      return "is not listed once by its predecessor";
    }
  }
  return nullptr;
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
    if (operand == kNoValue && has_gaps(inst.op)) continue;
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
