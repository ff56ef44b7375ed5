#pragma once

#include <initializer_list>

#include "ir/core/function.hpp"

namespace craton::ir {

// The end of a block, where arithmetic on Terms is written.
struct Cursor {
  Function& fn;
  BlockId block;
  Position position;
};

// A value of the IR that C++'s operators work on, so that straight-line code is written as the formula that it is.
// An operation on constants is folded, and any other appends an instruction. A C++ number is a constant, and takes the
// type of the operand beside it.
class Term {
 public:
  Term(const Cursor& cursor, ValueId value);
  // NOLINTBEGIN(google-explicit-constructor)
  Term(int32_t number) : type_(Type::Int), constant_(number) {}
  Term(int64_t number) : type_(Type::Long), constant_(number) {}
  Term(uint64_t number) : Term(static_cast<int64_t>(number)) {}
  Term(double number) : type_(Type::Double), constant_(bits_of(number)) {}
  // NOLINTEND(google-explicit-constructor)

  Type type() const { return type_; }
  ValueId value(const Cursor& cursor) const;

  // Java's cast.
  Term to(Type type) const { return type == type_ ? *this : apply(Op::Convert, type, {*this}); }

  static Term apply(Op op, Type result, std::initializer_list<Term> operands, int64_t immediate = 0);
  // For an op whose operands all have the type of its result.
  static Term uniform(Op op, const Term& a, const Term& b);

  friend Term operator+(const Term& a, const Term& b) { return uniform(Op::Add, a, b); }
  friend Term operator-(const Term& a, const Term& b) { return uniform(Op::Sub, a, b); }
  friend Term operator*(const Term& a, const Term& b) { return uniform(Op::Mul, a, b); }
  friend Term operator/(const Term& a, const Term& b) { return uniform(Op::Div, a, b); }
  friend Term operator%(const Term& a, const Term& b) { return uniform(Op::Rem, a, b); }
  friend Term operator&(const Term& a, const Term& b) { return uniform(Op::And, a, b); }
  friend Term operator|(const Term& a, const Term& b) { return uniform(Op::Or, a, b); }
  friend Term operator^(const Term& a, const Term& b) { return uniform(Op::Xor, a, b); }
  friend Term operator-(const Term& a) { return apply(Op::Neg, a.type_, {a}); }
  friend Term operator~(const Term& a) { return a ^ -1; }
  friend Term operator<<(const Term& a, const Term& count) { return apply(Op::Shl, a.type_, {a, count}); }
  // Shifts zeros in, as Java's >>> does.
  friend Term operator>>(const Term& a, const Term& count) { return apply(Op::Ushr, a.type_, {a, count}); }

  friend Term operator==(const Term& a, const Term& b) { return compare(Condition::Eq, a, b); }
  friend Term operator!=(const Term& a, const Term& b) { return compare(Condition::Ne, a, b); }
  friend Term operator<(const Term& a, const Term& b) { return compare(Condition::Lt, a, b); }
  friend Term operator<=(const Term& a, const Term& b) { return compare(Condition::Le, a, b); }
  friend Term operator>(const Term& a, const Term& b) { return compare(Condition::Gt, a, b); }
  friend Term operator>=(const Term& a, const Term& b) { return compare(Condition::Ge, a, b); }

  friend Term is_nan(const Term& x) { return compare(Condition::Ne, x, x); }

  friend Term select(const Term& condition, const Term& if_true, const Term& if_false);
  // Appends a check that fails where `integer`, which is no mere C++ number, is zero.
  friend void check_nonzero(Op check, const Term& integer);

 private:
  static Term compare(Condition condition, const Term& a, const Term& b);
  static Type common_type(const Term& a, const Term& b) { return a.cursor_ != nullptr ? a.type_ : b.type_; }

  const Cursor* cursor_ = nullptr;  // Null for a C++ number.
  Type type_;
  std::optional<Bits> constant_;
  ValueId value_ = kNoValue;  // Unless constant.
};

inline void require(const Term& condition) { check_nonzero(Op::Require, select(condition, 1, 0)); }

inline Term min(const Term& a, const Term& b) { return Term::uniform(Op::Min, a, b); }
inline Term max(const Term& a, const Term& b) { return Term::uniform(Op::Max, a, b); }
inline Term abs(const Term& x) { return Term::apply(Op::Abs, x.type(), {x}); }
inline Term sqrt(const Term& x) { return Term::apply(Op::Sqrt, x.type(), {x}); }
inline Term floor(const Term& x) { return Term::apply(Op::Floor, x.type(), {x}); }
inline Term rint(const Term& x) { return Term::apply(Op::Rint, x.type(), {x}); }
inline Term fma(const Term& a, const Term& b, const Term& c) { return Term::apply(Op::Fma, a.type(), {a, b, c}); }
inline Term to_bits(const Term& x) { return Term::apply(Op::Bitcast, counterpart(x.type()), {x}); }
inline Term from_bits(const Term& bits) { return to_bits(bits); }

}  // namespace craton::ir
