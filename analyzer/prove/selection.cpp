#include "analyzer/prove/selection.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "loops/strides.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::Condition;
using ir::kNoValue;
using ir::Op;
using ir::ValueId;

// A comparison of a candidate with the best so far, as a Select or a Branch uses it.
struct Comparison {
  ValueId best;         // The leader's version that it asks about.
  ValueId replacement;  // What the leader becomes if the candidate wins.
  ValueId candidate;
  Condition condition;  // Holds of the candidate and the best so far if the Compare is true.
};

// The code that runs only when a candidate wins, and the empty block for when it loses. Both lead to `join`.
struct Hammock {
  Comparison comparison;
  BlockId wins;
  BlockId loses;
  BlockId join;
};

// By value: whether it is the same in every iteration of the root. That holds for a load from an unchanging place,
// since the guards fail if any iteration writes an element that all of them read.
std::vector<bool> find_invariants(const LoopNest& nest) {
  std::vector<bool> invariant = ir::reached_from(nest.fn, [&](ValueId value) {
    const ir::Effect effect = nest.fn[value].effect();
    return nest.contains(kRoot, value) && effect != ir::Effect::Pure && effect != ir::Effect::Reads;
  });
  invariant.flip();
  return invariant;
}

class ExtremeFinder {
 public:
  ExtremeFinder(const LoopNest& nest, ValueId phi)
      : nest_(nest),
        fn_(nest.fn),
        phi_(phi),
        invariant_(find_invariants(nest)),
        chain_{{phi}, Versions(nest, phi, true)},
        leader_(chain_.leader) {}

  std::optional<SelectionChain> find() {
    if (!read_comparisons()) return std::nullopt;
    for (const auto& [compare, comparison] : comparisons_) {
      for (const ValueId user : nest_.users[compare]) {
        if (fn_[user].op == Op::Select) {
          decided_.push_back(user);
        } else if (fn_[user].op != Op::Branch || !add_hammock(fn_[user].block, comparison)) {
          return std::nullopt;
        }
      }
    }
    const auto is_sound = [&](const auto& each) { return only_improves(each.second.best); };
    if (!only_improves(nest_.next_value(phi_)) || !std::ranges::all_of(comparisons_, is_sound) || !find_companions()) {
      return std::nullopt;
    }
    return chain_.condition ? std::optional(chain_) : std::nullopt;
  }

 private:
  bool is_comparison(ValueId value) const { return comparisons_.contains(value); }

  // All that reads the leader must lead to comparisons, and no further.
  bool read_comparisons() {
    std::vector<ValueId> compares;
    std::vector<ValueId> checks;
    for (std::vector<ValueId> pending = leader_.readers; !pending.empty();) {
      const ValueId value = pending.back();
      pending.pop_back();
      const ir::Effect effect = fn_[value].effect();
      if (!measuring_.insert(value).second) continue;
      if (fn_[value].op == Op::Compare) {
        compares.push_back(value);
      } else if (effect == ir::Effect::Throws) {
        checks.push_back(value);
      } else if ((effect == ir::Effect::Pure || effect == ir::Effect::Reads) && !leader_.contains(value)) {
        pending.insert(pending.end(), nest_.users[value].begin(), nest_.users[value].end());
      } else {
        return false;
      }
    }
    const bool is_direct = measuring_.size() == compares.size();
    if (compares.empty() || (!is_direct && compares.size() > 1)) return false;
    if (!std::ranges::all_of(compares, [&](ValueId compare) { return read_comparison(compare); })) return false;
    if (!is_direct) chain_.candidate = comparisons_[compares[0]].candidate;
    return std::ranges::all_of(checks,
                               [&](ValueId check) { return replacement_passes(check, fn_[compares[0]].block); });
  }

  bool depends_on_leader(ValueId value) const { return leader_.contains(value) || measuring_.contains(value); }

  bool read_comparison(ValueId compare) {
    const ir::Inst& inst = fn_[compare];
    const bool best_is_left = depends_on_leader(inst.operands[0]);
    const ValueId candidate = inst.operands[best_is_left ? 1 : 0];
    analogues_.clear();
    if (inst.condition() == Condition::Eq || inst.condition() == Condition::Ne ||
        !is_analogue(inst.operands[best_is_left ? 0 : 1], candidate)) {
      return false;
    }
    const auto is_version = [&](const auto& pair) { return leader_.contains(pair.first); };
    if (std::ranges::count_if(analogues_, is_version) != 1) return false;
    const auto [best, replacement] = *std::ranges::find_if(analogues_, is_version);
    comparisons_[compare] = {best, replacement, candidate,
                             best_is_left ? ir::swapped(inst.condition()) : inst.condition()};
    return true;
  }

  // Whether `theirs` is what `ours` would be with another value in the leader's place. Parts are merged by
  // the measures that their winners had when they won, so the measure must be one function in every iteration.
  bool is_analogue(ValueId ours, ValueId theirs) {
    if (!depends_on_leader(ours)) return ours == theirs && invariant_[ours];
    if (depends_on_leader(theirs)) return false;
    const auto [known, is_new] = analogues_.try_emplace(ours, theirs);
    if (!is_new || leader_.contains(ours)) return known->second == theirs;
    return fn_[ours].op == fn_[theirs].op && fn_[ours].type == fn_[theirs].type &&
           fn_[ours].immediate == fn_[theirs].immediate &&
           std::ranges::equal(fn_[ours].operands, fn_[theirs].operands,
                              [&](ValueId a, ValueId b) { return is_analogue(a, b); });
  }

  // A check on the best so far can then fail only for the leader's first value, with which every part begins.
  bool replacement_passes(ValueId check, BlockId comparison) const {
    std::vector<ValueId> operands = fn_[check].operands;
    for (ValueId& operand : operands) {
      if (invariant_[operand]) continue;
      if (!analogues_.contains(operand)) return false;
      operand = analogues_.at(operand);
    }
    return std::ranges::any_of(nest_.users[operands[0]], [&](ValueId other) {
      return fn_[other].op == fn_[check].op && fn_[other].operands == operands &&
             nest_.dominators.dominates(fn_[other].block, comparison);
    });
  }

  // Every comparison must be won in the same way. A NaN that wins would make the order matter.
  bool wins_if(const Comparison& comparison, bool outcome) {
    if (!outcome && ir::is_floating(fn_[comparison.candidate].type)) return false;
    const Condition condition = outcome ? comparison.condition : ir::negated(comparison.condition);
    if (!chain_.condition) chain_.condition = condition;
    return chain_.condition == condition;
  }

  // A part of the iterations that runs by itself has not seen the earlier winners, so it takes each hammock that the
  // whole loop does, and maybe more. That is harmless if a hammock only computes and checks.
  bool add_hammock(BlockId branch, const Comparison& comparison) {
    for (const int side : {0, 1}) {
      const BlockId wins = fn_.blocks[branch].successors[side];
      const BlockId loses = fn_.blocks[branch].successors[1 - side];
      if (fn_.blocks[loses].insts.size() != 1 || fn_.terminator(loses).op != Op::Jump) continue;
      const Hammock hammock = {comparison, wins, loses, fn_.blocks[loses].successors[0]};
      const std::vector<ValueId> changed = changed_by(hammock);
      if (changed.empty()) continue;
      const auto keeps_best = [&](ValueId phi) {
        return !leader_.contains(phi) || fn_.incoming(phi, loses) == comparison.best;
      };
      if (!std::ranges::all_of(changed, keeps_best)) continue;
      if (!is_harmless(hammock) || !wins_if(comparison, side == 0)) return false;
      decided_.insert(decided_.end(), changed.begin(), changed.end());
      hammocks_.push_back(hammock);
      return true;
    }
    return false;
  }

  bool is_on(const Hammock& hammock, BlockId block) const { return nest_.dominators.dominates(hammock.wins, block); }

  std::vector<ValueId> changed_by(const Hammock& hammock) const {
    std::vector<ValueId> phis = fn_.phis(hammock.join);
    std::erase_if(phis, [&](ValueId phi) {
      return std::ranges::none_of(fn_.blocks[hammock.join].predecessors, [&](BlockId way) {
        return is_on(hammock, way) && fn_.incoming(phi, way) != fn_.incoming(phi, hammock.loses);
      });
    });
    return phis;
  }

  bool is_harmless(const Hammock& hammock) const {
    for (const BlockId block : nest_.loops[kRoot].blocks) {
      if (!is_on(hammock, block)) continue;
      for (const BlockId next : fn_.blocks[block].successors) {
        const bool stays = next > block && (next == hammock.join || is_on(hammock, next));
        if (!stays) return false;
      }
      for (const ValueId value : fn_.blocks[block].insts) {
        if (fn_[value].op == Op::Store || (fn_[value].op == Op::Branch && is_comparison(fn_[value].operands[0])))
          return false;
      }
    }
    return true;
  }

  // Whether `value` is the replacement, or picks between it and the best for reasons of its own.
  bool is_outcome(const Comparison& comparison, ValueId value, const Hammock* hammock) const {
    if (value == comparison.replacement || value == comparison.best) return true;
    const ir::Inst& inst = fn_[value];
    const bool picks = inst.op == Op::Select ? !is_comparison(inst.operands[0])
                                             : inst.op == Op::Phi && hammock != nullptr && is_on(*hammock, inst.block);
    // The candidate is recorded at each assignment, so it must be there by then.
    const bool follows_candidate =
        chain_.candidate == kNoValue ||
        (comparison.candidate < value && nest_.dominators.dominates(fn_[comparison.candidate].block, inst.block));
    return picks && follows_candidate && leader_.contains(value) &&
           std::ranges::all_of(arms_of(inst), [&](ValueId arm) { return is_outcome(comparison, arm, hammock); });
  }

  // Whether `value` is what the leader was at the start of the iteration, or a candidate that has beaten that.
  bool only_improves(ValueId value) {
    if (!leader_.contains(value)) return false;
    if (value == phi_ || !sound_.insert(value).second) return true;
    const ir::Inst& inst = fn_[value];
    if (inst.op == Op::Phi) {
      return std::ranges::all_of(fn_.blocks[inst.block].predecessors, [&](BlockId way) {
        const auto hammock = std::ranges::find_if(hammocks_, [&](const Hammock& each) { return is_on(each, way); });
        if (hammock == hammocks_.end()) return only_improves(fn_.incoming(value, way));
        if (inst.block != hammock->join) return false;
        return fn_.incoming(value, hammock->loses) == hammock->comparison.best
                   ? is_outcome(hammock->comparison, fn_.incoming(value, way), &*hammock)
                   : fn_.incoming(value, way) == fn_.incoming(value, hammock->loses);
      });
    }
    if (inst.op != Op::Select) return extreme_improves(value);
    if (!is_comparison(inst.operands[0])) return only_improves(inst.operands[1]) && only_improves(inst.operands[2]);
    const Comparison& comparison = comparisons_[inst.operands[0]];
    const bool outcome = inst.operands[2] == comparison.best;
    return inst.operands[outcome ? 2 : 1] == comparison.best && wins_if(comparison, outcome) &&
           is_outcome(comparison, inst.operands[outcome ? 1 : 2], nullptr);
  }

  // A Min or a Max is what is left of a Select by the comparison between its operands.
  const std::pair<const ValueId, Comparison>* comparison_behind(const ir::Inst& extreme) const {
    const auto found = std::ranges::find_if(comparisons_, [&](const auto& each) {
      return std::ranges::is_permutation(extreme.operands, std::array{each.second.best, each.second.candidate});
    });
    return found == comparisons_.end() || chain_.candidate != kNoValue ? nullptr : &*found;
  }

  static bool winning_outcome(const ir::Inst& extreme, const Comparison& comparison) {
    return ir::ascends(comparison.condition) == (extreme.op == Op::Min);
  }

  bool extreme_improves(ValueId value) {
    const auto* const found = comparison_behind(fn_[value]);
    return found != nullptr && wins_if(found->second, winning_outcome(fn_[value], found->second));
  }

  // Whatever else a comparison decides must be a variable that is assigned just when the leader is.
  bool find_companions() {
    std::erase_if(decided_, [&](ValueId value) { return leader_.contains(value); });
    for (const ValueId phi : fn_.phis(fn_[phi_].block)) {
      if (ir::find_induction(fn_, nest_.loops, kRoot, phi)) continue;
      const Versions versions(nest_, phi);
      if (std::erase_if(decided_, [&](ValueId value) { return versions.contains(value); }) == 0) continue;
      std::map<ValueId, ValueId> pairs = {{phi_, phi}};
      if (!versions.readers.empty() || !keeps_step(nest_.next_value(phi_), nest_.next_value(phi), versions, pairs))
        return false;
      chain_.phis.push_back(phi);
    }
    return decided_.empty();
  }

  bool keeps_step(ValueId ours, ValueId theirs, const Versions& companion, std::map<ValueId, ValueId>& pairs) const {
    if (!leader_.contains(ours) || !companion.contains(theirs))
      return leader_.contains(ours) == companion.contains(theirs);
    const auto [known, is_new] = pairs.try_emplace(ours, theirs);
    if (!is_new) return known->second == theirs;
    const ir::Inst& a = fn_[ours];
    const ir::Inst& b = fn_[theirs];
    std::vector<ValueId> arms(arms_of(a).begin(), arms_of(a).end());
    ValueId condition = a.operands[0];
    if (a.op == Op::Min || a.op == Op::Max) {
      const auto& [compare, comparison] = *comparison_behind(a);
      condition = compare;
      arms = {comparison.candidate, comparison.best};
      if (!winning_outcome(a, comparison)) std::ranges::reverse(arms);
    }
    const bool is_same_choice =
        a.op == Op::Phi ? b.op == Op::Phi && b.block == a.block : b.op == Op::Select && b.operands[0] == condition;
    return is_same_choice && std::ranges::equal(arms, arms_of(b), [&](ValueId x, ValueId y) {
             return keeps_step(x, y, companion, pairs);
           });
  }

  const LoopNest& nest_;
  const ir::Function& fn_;
  const ValueId phi_;
  const std::vector<bool> invariant_;
  SelectionChain chain_;
  const Versions& leader_;
  std::set<ValueId> measuring_;                // What depends on the leader, up to the comparisons.
  std::map<ValueId, ValueId> analogues_;       // For the latest of those: from the best's side to the candidate's.
  std::map<ValueId, Comparison> comparisons_;  // By their Compare.
  std::vector<Hammock> hammocks_;
  std::vector<ValueId> decided_;  // The choices that a comparison makes.
  std::set<ValueId> sound_;
};

}  // namespace

std::optional<SelectionChain> find_last_value(const LoopNest& nest, ValueId phi) {
  Versions versions(nest, phi);
  if (!versions.readers.empty()) return std::nullopt;
  return SelectionChain{{phi}, std::move(versions)};
}

std::optional<SelectionChain> find_extreme(const LoopNest& nest, ValueId phi) {
  return ExtremeFinder(nest, phi).find();
}

}  // namespace craton::analyzer
