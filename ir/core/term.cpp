#include "ir/core/term.hpp"

#include <utility>

namespace craton::ir {

Term::Term(const Cursor& cursor, ValueId value)
    : cursor_(&cursor), type_(cursor.fn[value].type), constant_(cursor.fn.constant(value)), value_(value) {}

ValueId Term::value(const Cursor& cursor) const {
  return constant_ ? cursor.fn.add_constant(type_, *constant_) : value_;
}

Term Term::apply(Op op, Type result, std::initializer_list<Term> operands, int64_t immediate) {
  Term term = 0;
  term.type_ = result;
  std::vector<Bits> constants;
  for (const Term& operand : operands) {
    if (operand.cursor_ != nullptr) term.cursor_ = operand.cursor_;
    if (operand.constant_) constants.push_back(*operand.constant_);
  }
  if (term.cursor_ == nullptr || constants.size() == operands.size()) {
    term.constant_ = evaluate({op, result, operands.begin()->type_, immediate}, constants);
    return term;
  }
  const Cursor& cursor = *term.cursor_;
  Inst inst = {.op = op, .type = result, .immediate = immediate, .position = cursor.position};
  for (const Term& operand : operands) inst.operands.push_back(operand.value(cursor));
  return {cursor, cursor.fn.add(cursor.block, std::move(inst))};
}

Term Term::uniform(Op op, const Term& a, const Term& b) {
  const Type type = common_type(a, b);
  return apply(op, type, {a.to(type), b.to(type)});
}

Term Term::compare(Condition condition, const Term& a, const Term& b) {
  const Type type = common_type(a, b);
  return apply(Op::Compare, Type::Bool, {a.to(type), b.to(type)}, static_cast<int64_t>(condition));
}

Term select(const Term& condition, const Term& if_true, const Term& if_false) {
  const Type type = Term::common_type(if_true, if_false);
  if (!condition.constant_) return Term::apply(Op::Select, type, {condition, if_true.to(type), if_false.to(type)});
  Term chosen = (*condition.constant_ != 0 ? if_true : if_false).to(type);
  if (chosen.cursor_ == nullptr) chosen.cursor_ = condition.cursor_;
  return chosen;
}

void check_nonzero(Op check, const Term& integer) {
  if (integer.constant_.value_or(0) != 0) return;
  const Cursor& cursor = *integer.cursor_;
  cursor.fn.add(cursor.block, {check, Type::Void, {integer.value(cursor)}, 0, cursor.position});
}

}  // namespace craton::ir
