#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory_resource>
#include <tuple>
#include <utility>

#include "ir/core/loops.hpp"
#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

bool is_commutative(const Inst& inst) {
  using enum Op;
  // Between two NaNs the order of floating-point operands picks the payload, so it is kept.
  return is_integer(inst.type) && std::ranges::count(std::array{Add, Mul, And, Or, Xor, Min, Max}, inst.op) != 0;
}

constexpr int kMaxBoundDepth = 8;

// The most that a Double's magnitude can be; infinite or NaN if unknown. An angle that is made from integers is then
// known not to be huge. Rounding is monotonic, so the same arithmetic on bounds gives a bound.
double magnitude_bound(const Function& fn, ValueId value, int depth) {
  if (depth == 0) return INFINITY;
  const Inst& inst = fn[value];
  const auto bound = [&](size_t i) { return magnitude_bound(fn, inst.operands[i], depth - 1); };
  switch (inst.op) {
    case Op::Const: return std::abs(as_double(inst.immediate));
    case Op::Neg:
    case Op::Abs: return bound(0);
    case Op::Add:
    case Op::Sub: return bound(0) + bound(1);
    case Op::Mul: return bound(0) * bound(1);
    case Op::Div: return fn.constant(inst.operands[1]) ? bound(0) / bound(1) : INFINITY;
    case Op::Convert: {
      const Type from = fn[inst.operands[0]].type;
      return from == Type::Int ? 0x1p31 : from == Type::Long ? 0x1p63 : INFINITY;
    }
    default: return INFINITY;
  }
}

// Numbers the values of the function in one pass over its blocks. A load is a function of its operands and of a
// version of its alias class, which every store to that class replaces.
class ValueSimplifier {
 public:
  explicit ValueSimplifier(Function& fn) : fn_(fn), dominators_(fn), memory_after_(fn.blocks.size()) {}

  bool run() {
    for (const BlockId block : dominators_.order()) {
      merge_memory(block);
      merge_equal_arms(block);
      for (const ValueId value : std::vector(fn_.blocks[block].insts)) visit(value);
      memory_after_[block] = memory_;
    }
    fn_.sweep();
    return replacements_.apply(fn_) || changed_;
  }

 private:
  using Memory = std::array<uint32_t, kAliasClasses>;
  using Key = std::tuple<Op, Type, int64_t, std::array<ValueId, 3>>;

  bool is_visited(BlockId other, BlockId current) const { return dominators_.rank(other) < dominators_.rank(current); }

  void merge_memory(BlockId block) {
    const std::vector<BlockId>& predecessors = fn_.blocks[block].predecessors;
    if (predecessors.empty()) return;
    for (size_t i = 0; i < kAliasClasses; ++i) {
      const uint32_t first = memory_after_[predecessors[0]][i];
      const bool same = std::ranges::all_of(
          predecessors, [&](BlockId other) { return is_visited(other, block) && memory_after_[other][i] == first; });
      memory_[i] = same ? first : ++last_version_;
    }
  }

  // A phi of the same computation, made on every way in, is that computation.
  void merge_equal_arms(BlockId block) {
    if (!std::ranges::all_of(fn_.blocks[block].predecessors, [&](BlockId other) { return is_visited(other, block); })) {
      return;
    }
    for (const ValueId phi : fn_.phis(block)) {
      const Inst first = fn_[replacements_.resolve(fn_[phi].operands[0])];
      const auto is_same = [&](ValueId arm) {
        const Inst& other = fn_[replacements_.resolve(arm)];
        return other.op == first.op && other.immediate == first.immediate && other.operands == first.operands;
      };
      if (first.effect() != Effect::Pure || first.operands.empty() ||
          !std::ranges::all_of(fn_[phi].operands, is_same)) {
        continue;
      }
      fn_[phi] = first;
      fn_[phi].block = block;
      fn_.bring_forward(block, [&](ValueId value) { return fn_[value].op == Op::Phi; });
      changed_ = true;
    }
  }

  void visit(ValueId value) {
    for (ValueId& operand : fn_[value].operands) operand = replacements_.resolve(operand);
    switch (fn_[value].effect()) {
      case Effect::Pure: return visit_pure(value);
      case Effect::Reads: return visit_load(value);
      case Effect::Writes: return visit_store(value);
      case Effect::Throws: return visit_check(value);
      case Effect::Runtime: return memory_.fill(++last_version_);
      case Effect::Pinned:
      case Effect::Stays:
      case Effect::Ends: return;
    }
  }

  void visit_pure(ValueId value) {
    if (fn_[value].op == Op::Const && fn_[value].block != kEntry) {
      return replacements_.add(value, constant(fn_[value].type, fn_[value].immediate));
    }
    const ValueId simpler = simplify(value);
    const ValueId result = simpler != value ? simpler : share(key_of(fn_[value]), value);
    if (result != value) replacements_.add(value, result);
  }

  void visit_load(ValueId load) {
    const ValueId earlier = share(memory_key(fn_[load]), load);
    if (earlier == load) return;
    const Inst& access = fn_[earlier];
    if (access.effect() == Effect::Reads) return replacements_.add(load, earlier);
    const Element element = access.op == Op::StoreField ? fn_.symbol_of(access).element : access.element();
    if (is_narrow(element)) {
      rewrite(load, Op::Narrow, {access.operands.back()}, static_cast<int64_t>(element));
    } else {
      replacements_.add(load, access.operands.back());
    }
  }

  void visit_store(ValueId store) {
    if (is_store(fn_[store].op)) drop_narrowing(store);
    memory_[alias_class(fn_[store])] = ++last_version_;
    if (!is_update(fn_[store].op)) known_[memory_key(fn_[store])].push_back(store);
  }

  void drop_narrowing(ValueId store) {
    const Inst& stored = fn_[fn_[store].operands[2]];
    if (stored.op == Op::Narrow && size_of(stored.element()) >= size_of(fn_[store].element())) {
      fn_[store].operands[2] = stored.operands[0];
      changed_ = true;
    }
    // What turns out to be a constant once its Narrow has gone must still fit the instruction that stores it.
    if (const std::optional<Bits> bits = fn_.constant(fn_[store].operands[2]);
        bits && is_narrow(fn_[store].element())) {
      const Bits low_bits = evaluate({Op::Narrow, Type::Int, Type::Int, fn_[store].immediate}, std::array{*bits});
      const ValueId narrowed = constant(Type::Int, low_bits);
      changed_ |= std::exchange(fn_[store].operands[2], narrowed) != narrowed;
    }
  }

  void visit_check(ValueId check) {
    if (always_passes(fn_, fn_[check])) {
      fn_[check].block = kNoBlock;
      changed_ = true;
    } else if (const ValueId earlier = share(key_of(fn_[check]), check); earlier != check) {
      replacements_.add(check, earlier);
    }
  }

  static Key key_of(const Inst& inst) {
    std::array<ValueId, 3> operands = {kNoValue, kNoValue, kNoValue};
    std::ranges::copy(inst.operands, operands.begin());
    if (is_commutative(inst) && operands[0] > operands[1]) std::swap(operands[0], operands[1]);
    return {inst.op, inst.type, inst.immediate, operands};
  }

  Key memory_key(const Inst& access) const {
    const size_t memory = alias_class(access);
    if (info(access.op).immediate == Immediate::Symbol) {
      return {Op::LoadField, Type::Void, access.immediate, {access.operands[0], kNoValue, memory_[memory]}};
    }
    return {
        Op::Load, Type::Void, static_cast<int64_t>(memory), {access.operands[0], access.operands[1], memory_[memory]}};
  }

  // An equal instruction that always runs before `value`, or else `value`.
  ValueId share(const Key& key, ValueId value) {
    std::pmr::vector<ValueId>& equals = known_[key];
    for (const ValueId other : equals) {
      if (dominators_.dominates(fn_[other].block, fn_[value].block)) return other;
    }
    equals.push_back(value);
    return value;
  }

  ValueId constant(Type type, Bits bits) {
    std::pmr::vector<ValueId>& equals = known_[key_of({.op = Op::Const, .type = type, .immediate = bits})];
    if (equals.empty()) equals.push_back(fn_.add_constant(type, bits));
    return equals[0];
  }

  ValueId rewrite(ValueId value, Op op, std::vector<ValueId> operands, int64_t immediate = 0) {
    fn_[value].op = op;
    fn_[value].operands = std::move(operands);
    fn_[value].immediate = immediate;
    changed_ = true;
    return value;
  }

  // Returns an earlier value that equals `value`, or else `value`, perhaps rewritten.
  ValueId simplify(ValueId value) {
    if (fn_[value].op == Op::Predicated && fn_.constant(fn_[value].operands[0]) == 1) return fn_[value].operands[1];
    if (!is_arithmetic(fn_[value].op)) return value;
    const Inst inst = fn_[value];
    std::vector<Bits> constants;
    for (const ValueId operand : inst.operands) {
      if (const std::optional<Bits> bits = fn_.constant(operand)) constants.push_back(*bits);
    }
    if (constants.size() == inst.operands.size()) {
      return constant(inst.type, evaluate({inst.op, inst.type, fn_[inst.operands[0]].type, inst.immediate}, constants));
    }
    if (inst.op == Op::Select) return simplify_select(value, inst);
    if (inst.op == Op::Compare) return simplify_compare(value, inst);
    if (inst.op == Op::Bitcast && fn_[inst.operands[0]].op == Op::Bitcast) return fn_[inst.operands[0]].operands[0];
    if (inst.op == Op::Convert || inst.op == Op::Narrow) return simplify_cast(value, inst);
    if (!is_integer(inst.type) || inst.operands.size() != 2) return value;
    if (is_commutative(inst) && fn_.constant(inst.operands[0])) {
      return simplify(rewrite(value, inst.op, {inst.operands[1], inst.operands[0]}));
    }
    return fn_.constant(inst.operands[1]) ? simplify_with_constant(value, inst) : value;
  }

  ValueId simplify_with_constant(ValueId value, const Inst& inst) {
    using enum Op;
    const Op op = inst.op;
    const ValueId left = inst.operands[0];
    const Bits right = *fn_.constant(inst.operands[1]);
    const auto bits = static_cast<uint64_t>(right);
    if (op == Sub) return simplify(rewrite(value, Add, {left, constant(inst.type, truncated(inst.type, 0 - bits))}));
    if (right == 0 && (op == Mul || op == And)) return inst.operands[1];
    if (right == 0 && (op == Add || op == Or || op == Xor || op == Shl || op == Shr || op == Ushr)) return left;
    if (right == 1 && (op == Mul || op == Div || (op == And && is_zero_or_one(left, 4)))) return left;
    if (op == Add && fn_[left].op == Add) {
      if (const std::optional<Bits> inner = fn_.constant(fn_[left].operands[1])) {
        const ValueId sum = constant(inst.type, truncated(inst.type, bits + static_cast<uint64_t>(*inner)));
        return simplify(rewrite(value, Add, {fn_[left].operands[0], sum}));
      }
    }
    return value;
  }

  bool is_zero_or_one(ValueId value, int depth) const {
    const Inst& inst = fn_[value];
    if (inst.op == Op::Const) return inst.immediate == 0 || inst.immediate == 1;
    const bool combines = inst.op == Op::And || inst.op == Op::Or || inst.op == Op::Xor;
    if (depth == 0 || !(combines || inst.op == Op::Select)) return false;
    return std::all_of(inst.operands.end() - 2, inst.operands.end(),
                       [&](ValueId operand) { return is_zero_or_one(operand, depth - 1); });
  }

  ValueId simplify_cast(ValueId value, const Inst& inst) {
    const Inst& source = fn_[inst.operands[0]];
    if (inst.op == Op::Narrow) {
      const bool fits = (source.op == Op::Narrow || is_load(source.op)) && source.immediate == inst.immediate;
      return fits ? inst.operands[0] : value;
    }
    // A double has more than twice a float's digits, so (float) Math.sqrt(x) is the correctly rounded float root.
    if (inst.type == Type::Float && source.op == Op::Sqrt) {
      const Inst& widening = fn_[source.operands[0]];
      if (widening.op == Op::Convert && fn_[widening.operands[0]].type == Type::Float) {
        return rewrite(value, Op::Sqrt, {widening.operands[0]});
      }
    }
    const bool round_trip = source.op == Op::Convert && inst.type == Type::Int && source.type == Type::Long &&
                            fn_[source.operands[0]].type == Type::Int;
    return round_trip ? source.operands[0] : value;
  }

  ValueId simplify_compare(ValueId value, const Inst& inst) {
    if (fn_.constant(inst.operands[0])) {
      return rewrite(value, Op::Compare, {inst.operands[1], inst.operands[0]},
                     static_cast<int64_t>(swapped(inst.condition())));
    }
    if (inst.condition() == Condition::Lt && fn_[inst.operands[0]].type == Type::Double) {
      const std::optional<Bits> limit = fn_.constant(inst.operands[1]);
      if (limit && magnitude_bound(fn_, inst.operands[0], kMaxBoundDepth) < as_double(*limit))
        return constant(Type::Bool, 1);
    }
    // A boolean variable is a select of two constants: ask its question again.
    const Inst& select = fn_[inst.operands[0]];
    const std::optional<Bits> right = fn_.constant(inst.operands[1]);
    if (select.op != Op::Select || !right) return value;
    Bits answers[2];
    for (const int arm : {0, 1}) {
      const std::optional<Bits> left = fn_.constant(select.operands[1 + arm]);
      if (!left) return value;
      answers[arm] = evaluate({Op::Compare, Type::Bool, select.type, inst.immediate}, std::array{*left, *right});
    }
    if (answers[0] == answers[1]) return constant(Type::Bool, answers[0]);
    if (answers[0] != 0) return select.operands[0];
    const Inst& question = fn_[select.operands[0]];
    if (question.op != Op::Compare || is_floating(fn_[question.operands[0]].type)) return value;
    return rewrite(value, Op::Compare, question.operands, static_cast<int64_t>(negated(question.condition())));
  }

  ValueId simplify_select(ValueId value, const Inst& inst) {
    const ValueId if_true = inst.operands[1];
    const ValueId if_false = inst.operands[2];
    if (if_true == if_false) return if_true;
    if (const std::optional<Bits> known = fn_.constant(inst.operands[0])) return *known != 0 ? if_true : if_false;
    const Inst& compare = fn_[inst.operands[0]];
    if (compare.op != Op::Compare || !is_integer(inst.type)) return value;
    Condition condition = compare.condition();
    if (compare.operands == std::vector{if_false, if_true}) {
      condition = swapped(condition);
    } else if (compare.operands != std::vector{if_true, if_false}) {
      return value;
    }
    if (condition == Condition::Eq) return if_false;
    if (condition == Condition::Ne) return if_true;
    return simplify(rewrite(value, ascends(condition) ? Op::Min : Op::Max, {if_true, if_false}));
  }

  Function& fn_;
  Dominators dominators_;
  Replacements replacements_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::map<Key, std::pmr::vector<ValueId>> known_{&arena_};
  Memory memory_ = {};
  std::vector<Memory> memory_after_;
  uint32_t last_version_ = 0;
  bool changed_ = false;
};

}  // namespace

bool always_passes(const Function& fn, const Inst& check) {
  const std::optional<Bits> tested = fn.constant(check.operands[0]);
  if (!tested) return false;
  if (check.op == Op::Guard) return *tested == check.immediate;
  if (check.op == Op::CheckBounds) return *tested >= 0 && *tested < fn.constant(check.operands[1]).value_or(0);
  return check.op != Op::Cast && *tested != 0;
}

bool simplify_values(Function& fn) { return ValueSimplifier(fn).run(); }

}  // namespace craton::ir
