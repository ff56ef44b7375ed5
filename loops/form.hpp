#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ir/core/loops.hpp"

// Subscripts as affine functions. All of it is arithmetic modulo 2^32, which Java's int +, -, * and << obey exactly,
// and its long ones once cast to int. So a form says nothing false however much the program wraps; and when its value
// in true integers lies within the range of an int, that value is Java's.
namespace craton::ir {

// A sum of products of invariant values.
class Polynomial {
 public:
  using Monomials = std::map<std::vector<ValueId>, uint32_t>;  // Sorted factors, and a coefficient that is not zero.

  Polynomial() = default;
  explicit Polynomial(uint32_t constant);
  static Polynomial of_value(ValueId value);

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-() const { return *this * Polynomial(UINT32_MAX); }
  Polynomial operator-(const Polynomial& other) const { return *this + -other; }
  Polynomial operator*(const Polynomial& other) const;
  auto operator<=>(const Polynomial&) const = default;

  const Monomials& monomials() const { return monomials_; }
  bool is_zero() const { return monomials_.empty(); }
  size_t size() const;
  int32_t constant_term() const;
  std::optional<int32_t> as_constant() const;
  // The integer m for which this is m times `unit`, if there is one.
  std::optional<int64_t> ratio_to(const Polynomial& unit) const;
  // This, given that `known` is `value`. Only a `known` that is one invariant value plus a constant tells anything.
  Polynomial given(const Polynomial& known, uint32_t value) const;
  // Adds the Int instructions that compute it to a block.
  ValueId emit(Function& fn, BlockId block) const;

 private:
  void add(const std::vector<ValueId>& factors, uint32_t coefficient);

  Monomials monomials_;
};

// What changes inside a nest: the number of iterations that a loop has completed, or a value that is not affine.
struct Variable {
  enum class Kind : uint8_t { Counter, Opaque };
  Kind kind;
  uint32_t id;  // A LoopId or a ValueId.

  static Variable counter(uint32_t loop) { return {Kind::Counter, loop}; }
  auto operator<=>(const Variable&) const = default;
};

// base + the sum of coefficient * variable
struct Form {
  Polynomial base;
  std::map<Variable, Polynomial> terms = {};  // No coefficient is zero.

  static Form of_variable(Variable variable) { return {{}, {{variable, Polynomial(1)}}}; }
  Polynomial coefficient(Variable variable) const;
  // With a number in the place of one of the factors.
  Form given(ValueId factor, uint32_t value) const;
  Form operator+(const Form& other) const;
  Form operator-(const Form& other) const { return *this + other * -Polynomial(1); }
  Form operator*(const Polynomial& factor) const;
  auto operator<=>(const Form&) const = default;
};

// The form of an Int or a Long that is arithmetic on values whose `forms` are known, if it is affine.
std::optional<Form> combine_forms(const Function& fn, ValueId value, const std::vector<Form>& forms);

// The form of any Int or Long. What is not affine is a factor if it is invariant, and otherwise an opaque variable.
Form expand(const Function& fn, ValueId value, bool is_invariant, const std::vector<Form>& forms);

// The form of a phi that moves by an invariant amount in each iteration of `loop`.
std::optional<Form> induction_form(const Function& fn, const Loops& loops, LoopId loop, ValueId phi,
                                   const std::vector<Form>& forms);

}  // namespace craton::ir
