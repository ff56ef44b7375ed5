#include "loops/form.hpp"

#include <algorithm>
#include <iterator>

#include "loops/induction.hpp"

namespace craton::ir {
namespace {

// Larger forms are hash functions, not subscripts.
constexpr size_t kMaxFormSize = 48;

size_t size_of(const Form& form) {
  size_t size = form.base.size();
  for (const auto& [variable, coefficient] : form.terms) size += coefficient.size();
  return size;
}

std::optional<Form> combine(const Function& fn, const Inst& inst, const std::vector<Form>& forms) {
  const auto operand = [&](size_t i) -> const Form& { return forms[inst.operands[i]]; };
  switch (inst.op) {
    case Op::Const: return Form{Polynomial(static_cast<uint32_t>(inst.immediate))};
    case Op::Add: return operand(0) + operand(1);
    case Op::Sub: return operand(0) - operand(1);
    case Op::Neg: return Form{} - operand(0);
    case Op::Mul:
      if (operand(0).terms.empty()) return operand(1) * operand(0).base;
      if (operand(1).terms.empty()) return operand(0) * operand(1).base;
      break;
    case Op::Shl:
      if (const std::optional<Bits> count = fn.constant(inst.operands[1])) {
        const Bits operands[] = {1, *count};
        return operand(0) * Polynomial(static_cast<uint32_t>(evaluate({Op::Shl, inst.type, inst.type}, operands)));
      }
      break;
    case Op::Convert:
      if (is_integer(fn[inst.operands[0]].type)) return operand(0);
      break;
    default: break;
  }
  return std::nullopt;
}

}  // namespace

Polynomial::Polynomial(uint32_t constant) {
  if (constant != 0) monomials_[{}] = constant;
}

Polynomial Polynomial::of_value(ValueId value) {
  Polynomial result;
  result.monomials_[{value}] = 1;
  return result;
}

void Polynomial::add(const std::vector<ValueId>& factors, uint32_t coefficient) {
  uint32_t& sum = monomials_[factors];
  sum += coefficient;
  if (sum == 0) monomials_.erase(factors);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [factors, coefficient] : other.monomials_) sum.add(factors, coefficient);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [left, left_coefficient] : monomials_) {
    for (const auto& [right, right_coefficient] : other.monomials_) {
      std::vector<ValueId> factors;
      std::ranges::merge(left, right, std::back_inserter(factors));
      product.add(factors, left_coefficient * right_coefficient);
    }
  }
  return product;
}

size_t Polynomial::size() const {
  size_t size = 0;
  for (const auto& [factors, coefficient] : monomials_) size += 1 + factors.size();
  return size;
}

int32_t Polynomial::constant_term() const {
  const auto found = monomials_.find({});
  return found == monomials_.end() ? 0 : static_cast<int32_t>(found->second);
}

std::optional<int32_t> Polynomial::as_constant() const {
  if (size() > 1) return std::nullopt;
  return constant_term();
}

std::optional<int64_t> Polynomial::ratio_to(const Polynomial& unit) const {
  if (is_zero() || unit.is_zero()) return std::nullopt;
  const int64_t ratio =
      int64_t{static_cast<int32_t>(monomials_.begin()->second)} / static_cast<int32_t>(unit.monomials_.begin()->second);
  if (unit * Polynomial(static_cast<uint32_t>(ratio)) != *this) return std::nullopt;
  return ratio;
}

Polynomial Polynomial::given(const Polynomial& known, uint32_t value) const {
  const Polynomial constant(known.constant_term());
  const Polynomial unknown = known - constant;
  if (unknown.is_zero()) return *this;
  const ValueId solved = unknown.monomials_.begin()->first[0];
  if (unknown != of_value(solved)) return *this;
  Polynomial sum;
  for (const auto& [factors, coefficient] : monomials_) {
    Polynomial product(coefficient);
    for (const ValueId factor : factors)
      product = product * (factor == solved ? Polynomial(value) - constant : of_value(factor));
    sum = sum + product;
  }
  return sum;
}

ValueId Polynomial::emit(Function& fn, BlockId block) const {
  const auto combined = [&](Op op, ValueId left, ValueId right) {
    return left == kNoValue ? right : fn.add(block, {op, Type::Int, {left, right}});
  };
  ValueId sum = kNoValue;
  for (const auto& [factors, coefficient] : monomials_) {
    ValueId product = kNoValue;
    if (coefficient != 1 || factors.empty()) product = fn.add_constant(Type::Int, static_cast<int32_t>(coefficient));
    for (ValueId factor : factors) {
      if (fn[factor].type == Type::Long) factor = fn.add(block, {Op::Convert, Type::Int, {factor}});
      product = combined(Op::Mul, product, factor);
    }
    sum = combined(Op::Add, sum, product);
  }
  return sum == kNoValue ? fn.add_constant(Type::Int, 0) : sum;
}

Polynomial Form::coefficient(Variable variable) const {
  const auto found = terms.find(variable);
  return found == terms.end() ? Polynomial() : found->second;
}

Form Form::given(ValueId factor, uint32_t value) const {
  const Polynomial known = Polynomial::of_value(factor);
  Form result = {base.given(known, value)};
  for (const auto& [variable, each] : terms) result = result + of_variable(variable) * each.given(known, value);
  return result;
}

Form Form::operator+(const Form& other) const {
  Form sum = {base + other.base, terms};
  for (const auto& [variable, coefficient] : other.terms) {
    sum.terms[variable] = sum.terms[variable] + coefficient;
    if (sum.terms[variable].is_zero()) sum.terms.erase(variable);
  }
  return sum;
}

Form Form::operator*(const Polynomial& factor) const {
  Form product = {base * factor};
  for (const auto& [variable, coefficient] : terms) {
    if (Polynomial scaled = coefficient * factor; !scaled.is_zero()) product.terms[variable] = std::move(scaled);
  }
  return product;
}

std::optional<Form> combine_forms(const Function& fn, ValueId value, const std::vector<Form>& forms) {
  std::optional<Form> form = combine(fn, fn[value], forms);
  return form && size_of(*form) <= kMaxFormSize ? form : std::nullopt;
}

Form expand(const Function& fn, ValueId value, bool is_invariant, const std::vector<Form>& forms) {
  if (std::optional<Form> form = combine_forms(fn, value, forms)) return *std::move(form);
  return is_invariant ? Form{Polynomial::of_value(value)} : Form::of_variable({Variable::Kind::Opaque, value});
}

std::optional<Form> induction_form(const Function& fn, const Loops& loops, LoopId loop, ValueId phi,
                                   const std::vector<Form>& forms) {
  const std::optional<Induction> induction = find_induction(fn, loops, loop, phi);
  if (!induction || !forms[induction->step].terms.empty()) return std::nullopt;
  const Polynomial& step = forms[induction->step].base;
  return forms[induction->start] + Form::of_variable(Variable::counter(loop)) * (induction->subtracts ? -step : step);
}

}  // namespace craton::ir
