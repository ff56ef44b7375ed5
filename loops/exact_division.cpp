#include "loops/exact_division.hpp"

#include <algorithm>
#include <optional>

#include "ir/core/term.hpp"

namespace craton::ir {
namespace {

constexpr int kMostDepth = 12;

class Divider {
 public:
  Divider(Function& fn, ExactDivision division, const std::function<ValueId(ValueId, ValueId)>& carry)
      : fn_(fn),
        division_(division),
        carry_(carry),
        entry_{fn, kEntry, fn[division.shift].position},
        bits_(static_cast<int32_t>(*fn.constant(fn[division.shift].operands[1]))) {}

  void run() {
    Sum sum;
    if (!collect(sum, fn_[division_.shift].operands[0], int64_t{1}, kMostDepth)) return;
    const ValueId quotient = divide(sum, division_.shift);
    fn_.replace_uses(division_.shift, quotient);
    fn_.erase(division_.check);
  }

 private:
  // base + each value times its scale, where the base and the scales are invariant Longs.
  struct Sum {
    struct Product {
      ValueId value;
      Term scale;
      std::vector<Sum> start;  // If the value is a cursor, its first value times the scale,
      Term step = 0;           // and what that moves by.
    };
    Term base = int64_t{0};
    std::vector<Product> products;
  };

  bool is_invariant(ValueId value) const { return fn_[value].block == kEntry; }
  Term invariant(ValueId value) const { return Term(entry_, value).to(Type::Long); }
  std::optional<Bits> remainder_of(const Term& term) {
    return fn_.constant((term & ((int64_t{1} << bits_) - 1)).value(entry_));
  }

  std::optional<Term> step_of(ValueId phi) const {
    const std::vector<ValueId>& ways = fn_[phi].operands;
    if (fn_[phi].op != Op::Phi || ways.size() < 2 ||
        std::count(ways.begin() + 1, ways.end(), ways[1]) + 1 != std::ssize(ways)) {
      return std::nullopt;
    }
    const Inst next = fn_[ways[1]];
    if (next.op != Op::Add && next.op != Op::Sub) return std::nullopt;
    const size_t own = next.op == Op::Add && next.operands[1] == phi ? 1 : 0;
    if (next.operands[own] != phi || !is_invariant(next.operands[1 - own])) return std::nullopt;
    return next.op == Op::Add ? invariant(next.operands[1 - own]) : -invariant(next.operands[1]);
  }

  // Fails if a term is not likely to be a multiple by itself.
  bool collect(Sum& sum, ValueId value, const Term& scale, int depth) {
    if (is_invariant(value)) {
      sum.base = sum.base + invariant(value) * scale;
      return true;
    }
    if (remainder_of(scale) == 0) {
      sum.products.push_back({value, scale, {}});
      return true;
    }
    if (depth == 0) return false;
    const Inst inst = fn_[value];
    const auto with = [&](size_t operand, const Term& factor) {
      return collect(sum, inst.operands[operand], factor, depth - 1);
    };
    if (inst.op == Op::Add || inst.op == Op::Sub) return with(0, scale) && with(1, inst.op == Op::Add ? scale : -scale);
    if (inst.op == Op::Convert && is_integer(fn_[inst.operands[0]].type)) return with(0, scale);
    if (inst.op == Op::Shl && is_invariant(inst.operands[1])) {
      const Term factor = Term(1).to(inst.type) << Term(entry_, inst.operands[1]);
      return with(0, scale * factor.to(Type::Long));
    }
    for (const size_t i : {0, 1}) {
      if (inst.op == Op::Mul && is_invariant(inst.operands[i])) return with(1 - i, scale * invariant(inst.operands[i]));
    }
    // Of a counter times a stride, it is the stride that is the multiple.
    if (!remainder_of(scale)) {
      sum.products.push_back({value, scale, {}});
      return true;
    }
    const std::optional<Term> step = step_of(value);
    if (!step || remainder_of(*step * scale).value_or(0) != 0) return false;
    Sum start;
    if (!collect(start, inst.operands[0], scale, depth - 1)) return false;
    sum.products.push_back({value, scale, {std::move(start)}, *step * scale});
    return true;
  }

  ValueId divide(const Term& multiple) {
    const ValueId is_exact = select((multiple & ((int64_t{1} << bits_) - 1)) == 0, 1, 0).value(entry_);
    fn_.add_before(division_.check, {Op::Require, Type::Void, {is_exact}});
    return Term::apply(Op::Shr, Type::Long, {multiple, bits_}).value(entry_);
  }

  // Computes the quotient just before `next`.
  ValueId divide(const Sum& sum, ValueId next) {
    ValueId quotient = divide(sum.base);
    for (const Sum::Product& product : sum.products) {
      ValueId term = product.start.empty() ? product.value : divide_cursor(product);
      if (fn_[term].type == Type::Int) term = fn_.add_before(next, {Op::Convert, Type::Long, {term}});
      if (product.start.empty()) term = fn_.add_before(next, {Op::Mul, Type::Long, {term, divide(product.scale)}});
      quotient = fn_.add_before(next, {Op::Add, Type::Long, {quotient, term}});
    }
    return quotient;
  }

  ValueId divide_cursor(const Sum::Product& cursor) {
    const BlockId header = fn_[cursor.value].block;
    const BlockId before = fn_.blocks[header].predecessors[0];
    const ValueId step = divide(cursor.step);
    ValueId start = divide(cursor.start[0], fn_.blocks[before].insts.back());
    const ValueId phi = fn_.add(header, {Op::Phi, Type::Long});
    if (before == kEntry) start = carry_(phi, start);
    const ValueId next = fn_.add_before(fn_[cursor.value].operands[1], {Op::Add, Type::Long, {phi, step}});
    fn_[phi].operands.assign(fn_[cursor.value].operands.size(), next);
    fn_[phi].operands[0] = start;
    return phi;
  }

  Function& fn_;
  const ExactDivision division_;
  const std::function<ValueId(ValueId, ValueId)>& carry_;
  const Cursor entry_;
  const int32_t bits_;
};

}  // namespace

void distribute_divisions(Function& fn, std::span<const ExactDivision> divisions,
                          const std::function<ValueId(ValueId phi, ValueId start)>& carry) {
  for (const ExactDivision division : divisions) Divider(fn, division, carry).run();
}

}  // namespace craton::ir
