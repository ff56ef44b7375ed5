#include "analyzer/plan/promotion.hpp"

#include <algorithm>
#include <map>

#include "loops/induction.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::kNoValue;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

// Each takes a register or two for the whole loop.
constexpr size_t kMaxPromoted = 12;

struct Element {
  ValueId load;
  ValueId store;  // Of the same element, later in the iteration; or kNoValue.
};

struct Promotion {
  ir::Loop loop;
  ir::CountedLoop counted;
  std::vector<Element> elements;
};

class Finder {
 public:
  Finder(const ir::Function& fn, bool may_alias, const LoadFilter& picks)
      : fn_(fn), may_alias_(may_alias), picks_(picks), dominators_(fn), loops_(fn, dominators_) {}

  std::vector<Promotion> find() const {
    std::vector<Promotion> promotions;
    for (LoopId id = 0; id < loops_.all().size(); ++id) {
      const ir::Loop& loop = loops_[id];
      const std::optional<ir::CountedLoop> counted = ir::find_counted_loop(fn_, dominators_, loops_, id);
      if (!counted || counted->tested != counted->counter.phi || !loop.children.empty() || loop.exits.size() != 1)
        continue;
      std::vector<Element> elements = find_elements(id, *counted);
      if (!elements.empty()) promotions.push_back({loop, *counted, std::move(elements)});
    }
    return promotions;
  }

 private:
  std::vector<Element> find_elements(LoopId id, const ir::CountedLoop& counted) const {
    const auto is_invariant = [&](ValueId value) { return !loops_.contains(id, fn_[value].block); };
    const auto runs_each_time = [&](ValueId value) {
      const BlockId block = fn_[value].block;
      return dominators_.dominates(counted.body, block) && dominators_.dominates(block, loops_[id].latches[0]);
    };
    std::vector<ValueId> accesses;
    bool has_check = false;
    for (const BlockId block : loops_[id].blocks) {
      for (const ValueId value : fn_.blocks[block].insts) {
        const ir::Inst& inst = fn_[value];
        // Such a check may be what makes an invariant access safe.
        if (inst.effect() == ir::Effect::Throws && std::ranges::all_of(inst.operands, is_invariant)) return {};
        // So may what was once a branch.
        if (inst.op == Op::ExitUnless) return {};
        has_check |= inst.effect() == ir::Effect::Throws;
        if (ir::is_access(inst.op)) accesses.push_back(value);
      }
    }

    std::vector<Element> elements;
    for (const ValueId load : accesses) {
      if (fn_[load].op != Op::Load || !is_invariant(fn_[load].operands[1]) || !runs_each_time(load)) continue;
      if (!picks_(fn_[load], has_check)) continue;
      std::vector<ValueId> rivals = accesses;
      std::erase_if(rivals, [&](ValueId other) { return other == load || !may_share_array(load, other); });
      if (std::ranges::none_of(rivals, [&](ValueId other) { return ir::is_store(fn_[other].op); })) {
        elements.push_back({load, kNoValue});
      } else if (rivals.size() == 1 && rivals[0] > load && runs_each_time(rivals[0]) &&
                 std::ranges::equal(fn_[load].operands, std::span(fn_[rivals[0]].operands).first(2))) {
        elements.push_back({load, rivals[0]});
      }
      if (elements.size() == kMaxPromoted) break;
    }
    return elements;
  }

  bool may_share_array(ValueId a, ValueId b) const {
    return may_alias_ ? fn_[a].element() == fn_[b].element() : fn_[a].operands[0] == fn_[b].operands[0];
  }

  const ir::Function& fn_;
  const bool may_alias_;
  const LoadFilter& picks_;
  const ir::Dominators dominators_;
  const ir::Loops loops_;
};

// A block on an edge that runs only if `condition` holds, and the block after it. That has it as its first predecessor.
struct Hammock {
  BlockId taken;
  BlockId after;
};

Hammock add_hammock(ir::Function& fn, ir::Edge edge, ValueId condition) {
  const BlockId test = fn.split_edge(edge.from, edge.to);
  const BlockId taken = fn.split_edge(test, edge.to);
  const BlockId after = fn.split_edge(taken, edge.to);
  fn.add_edge(test, after);
  ir::Inst& branch = fn[fn.blocks[test].insts.back()];
  branch.op = Op::Branch;
  branch.operands = {condition};
  return {taken, after};
}

void promote(ir::Function& fn, const Promotion& promotion) {
  const auto& [loop, counted, elements] = promotion;
  const ValueId runs = fn.add(
      loop.preheader,
      {Op::Compare, ir::Type::Bool, {counted.counter.start, counted.bound}, static_cast<int64_t>(counted.condition)});
  const Hammock before = add_hammock(fn, {loop.preheader, loop.header}, runs);
  const Hammock after = add_hammock(fn, {counted.test, counted.exit}, runs);
  for (const auto [load, store] : elements) {
    const ir::Type type = fn[load].type;
    const ValueId first = fn.add(before.after, {Op::Phi, type, {kNoValue, fn.add_constant(type, 0)}});
    const ValueId current = store == kNoValue ? first : fn.add(loop.header, {Op::Phi, type});
    fn.replace_uses(load, current);
    fn.move(load, before.taken);
    fn[first].operands[0] = load;
    if (store == kNoValue) continue;

    ValueId next = fn[store].operands[2];
    if (ir::is_narrow(fn[store].element()))
      next = fn.add_before(store, {Op::Narrow, type, {next}, fn[store].immediate});
    for (const BlockId way : fn.blocks[loop.header].predecessors)
      fn[current].operands.push_back(way == before.after ? first : next);
    fn.move(store, after.taken);
    fn[store].operands[2] = current;
  }
}

}  // namespace

bool forward_elements(ir::Function& body) {
  struct Known {
    std::map<ValueId, ValueId> values;  // By subscript.
    ValueId unseen_store = kNoValue;    // The latest, if no load may have read it.
  };
  ir::Replacements replacements;
  bool changed = false;
  for (const ir::Block& block : body.blocks) {
    std::map<ValueId, Known> arrays;
    for (const ValueId value : std::vector(block.insts)) {
      const ir::Inst& inst = body[value];
      if ((inst.op != Op::Load && inst.op != Op::Store) || classfile::size_of(inst.element()) < 4) continue;
      auto& [values, unseen_store] = arrays[inst.operands[0]];
      const ValueId subscript = inst.operands[1];
      if (inst.op == Op::Store) {
        if (unseen_store != kNoValue && body[unseen_store].operands[1] == subscript) {
          body.erase(unseen_store);
          changed = true;
        }
        values = {{subscript, inst.operands[2]}};
        unseen_store = value;
      } else if (const auto [known, is_new] = values.try_emplace(subscript, value); !is_new) {
        replacements.add(value, known->second);
      } else {
        unseen_store = kNoValue;
      }
    }
  }
  return replacements.apply(body) || changed;
}

void promote_elements(ir::Function& body, bool may_alias, const LoadFilter& picks) {
  for (const Promotion& promotion : Finder(body, may_alias, picks).find()) promote(body, promotion);
}

}  // namespace craton::analyzer
