#include "cpu-jit/fast/selection.hpp"

#include <algorithm>
#include <map>

#include "ir/passes/passes.hpp"

namespace craton::jit::fast {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// What is known in which part of the dominator tree: that a Bool is true or false, or that a reference is not null.
// Blocks are visited in reverse postorder, and their instructions in order.
class Knowledge {
 public:
  Knowledge(const Unit& unit, const ir::Dominators& dominators)
      : unit_(unit), fn_(unit.fn), dominators_(dominators), latest_(fn_.insts.size(), kNone) {}

  void enter(BlockId block) {
    block_ = block;
    const std::vector<BlockId>& ways_in = fn_.blocks[block].predecessors;
    if (ways_in.size() == 1 && fn_.terminator(ways_in[0]).op == Op::Branch)
      learn(fn_.terminator(ways_in[0]).operands[0], fn_.blocks[ways_in[0]].successors[0] == block);
  }

  void learn(ValueId value, bool truth) {
    facts_.push_back({block_, truth, latest_[value]});
    latest_[value] = facts_.size() - 1;
    const ir::Inst& inst = fn_[value];
    if (inst.op == Op::IsInstance) {
      if (fn_.constant(inst.operands[1]) != (truth ? 1 : 0)) learn(inst.operands[0], true);
      if (truth) passed_tests_.emplace(std::pair(inst.operands[0], inst.immediate), value);
    }
    if (inst.op != Op::Compare || fn_[inst.operands[0]].type != ir::Type::Ref) return;
    const std::optional<ir::Bits> other = fn_.constant(inst.operands[1]);
    const bool is_equal = (inst.condition() == ir::Condition::Eq) == truth;
    if (!other || is_equal == (*other == 0)) return;
    const ir::Inst& compared = fn_[inst.operands[0]];
    learn(compared.op == Op::ClassOf ? compared.operands[0] : inst.operands[0], true);
  }

  bool is_non_null(ValueId object) const { return unit_.is_never_null(object) || has_fact(object, true); }

  // A cast passes where an instanceof has.
  bool holds(ValueId condition, bool truth) const {
    const ir::Inst& inst = fn_[condition];
    if (inst.op != Op::IsInstance || !truth || fn_.constant(inst.operands[1]) != 1) return has_fact(condition, truth);
    const auto [first, last] = passed_tests_.equal_range({inst.operands[0], inst.immediate});
    return std::any_of(first, last, [&](const auto& test) { return has_fact(test.second, true); });
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Fact {
    BlockId block;
    bool truth;
    uint32_t earlier;  // About the same value.
  };

  bool has_fact(ValueId value, bool truth) const {
    for (uint32_t each = latest_[value]; each != kNone; each = facts_[each].earlier) {
      if (facts_[each].truth == truth && dominators_.dominates(facts_[each].block, block_)) return true;
    }
    return false;
  }

  const Unit& unit_;
  const ir::Function& fn_;
  const ir::Dominators& dominators_;
  BlockId block_ = ir::kEntry;
  std::vector<Fact> facts_;
  std::vector<uint32_t> latest_;
  std::multimap<std::pair<ValueId, int64_t>, ValueId> passed_tests_;  // By object and class.
};

// Returns Selection::may_meet_null.
std::vector<bool> erase_settled_checks(Unit& unit, const ir::Dominators& dominators) {
  ir::Function& fn = unit.fn;
  std::vector<bool> may_meet_null(fn.insts.size());
  Knowledge known(unit, dominators);
  for (const BlockId block : dominators.order()) {
    known.enter(block);
    for (const ValueId value : fn.blocks[block].insts) {
      ir::Inst& inst = fn[value];
      if (inst.op == Op::Length || inst.op == Op::ClassOf || inst.op == Op::IsInstance)
        may_meet_null[value] = !known.is_non_null(inst.operands[0]);
      if (inst.op == Op::CanStore) may_meet_null[value] = !known.is_non_null(inst.operands[1]);
      if (inst.op != Op::CheckNull && inst.op != Op::Guard) continue;
      const bool truth = inst.op == Op::CheckNull || inst.immediate != 0;
      if (inst.op == Op::CheckNull ? known.is_non_null(inst.operands[0]) : known.holds(inst.operands[0], truth)) {
        inst.block = ir::kNoBlock;
      } else {
        known.learn(inst.operands[0], truth);
      }
    }
  }
  ir::remove_dead_code(fn);
  return may_meet_null;
}

// Whether a user can do the work of that operand itself.
bool can_absorb(const ir::Function& fn, const ir::Inst& user, size_t operand) {
  switch (fn[user.operands[operand]].op) {
    case Op::Compare:
    case Op::IsInstance:
    case Op::CanStore: return operand == 0 && (user.op == Op::Branch || user.op == Op::Guard || user.op == Op::Select);
    case Op::Threw: return user.op == Op::Branch;
    case Op::Length: return operand == 1 && user.op == Op::CheckBounds;
    case Op::ClassOf: return operand == 0 && user.op == Op::Compare && fn.constant(user.operands[1]);
    default: return false;
  }
}

}  // namespace

void remove_casts(ir::Function& fn) {
  std::vector<ValueId> objects(fn.insts.size(), ir::kNoValue);
  for (ValueId value = 0; value < fn.insts.size(); ++value) {
    ir::Inst& inst = fn[value];
    if (inst.op != Op::Cast || inst.block == ir::kNoBlock) continue;
    objects[value] = inst.operands[0];
    inst = {Op::Guard, ir::Type::Void, {inst.operands[1]}, 1, inst.position, inst.block, inst.state};
  }
  for (ir::Inst& inst : fn.insts) {
    for (ValueId& operand : inst.operands) {
      while (operand != ir::kNoValue && objects[operand] != ir::kNoValue) operand = objects[operand];
    }
  }
}

Selection select_instructions(Unit& unit, const ir::Dominators& dominators) {
  const ir::Function& fn = unit.fn;
  Selection selection = {std::vector<bool>(fn.insts.size(), true), erase_settled_checks(unit, dominators)};
  std::vector<uint32_t> uses(fn.insts.size());
  for (const ir::Inst& user : fn.insts) {
    for (size_t i = 0; user.block != ir::kNoBlock && i < user.operands.size(); ++i) {
      if (user.operands[i] == ir::kNoValue) continue;
      ++uses[user.operands[i]];
      if (!can_absorb(fn, user, i)) selection.is_folded[user.operands[i]] = false;
    }
  }
  for (ValueId value = 0; value < fn.insts.size(); ++value) {
    const Op op = fn[value].op;
    const bool reads_header = op == Op::Length || op == Op::ClassOf;
    const bool is_cheap = op == Op::Compare || (reads_header && !selection.may_meet_null[value]);
    const bool is_worth_folding = is_cheap || (!reads_header && uses[value] == 1);
    selection.is_folded[value] =
        op == Op::Const || op == Op::Thread || (selection.is_folded[value] && is_worth_folding);
  }
  return selection;
}

}  // namespace craton::jit::fast
