#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ir/function.hpp"

// Subscripts as affine functions. All of it is arithmetic modulo 2^32, which Java's int +, -, * and << obey exactly,
// and its long ones once cast to int. So a form says nothing false however much the program wraps; and when its value
// in true integers lies within the range of an int, that value is Java's.
namespace craton::analyzer {

// The values that the host can compute before a launch: pure functions of the frame.
class HostValues {
 public:
  // `fn` is optimised; it may go on to gain instructions.
  explicit HostValues(const ir::Function& fn) : fn_(fn) {}
  bool contains(ir::ValueId value) const;

 private:
  const ir::Function& fn_;
  mutable std::vector<bool> known_;
};

// A sum of products of host values.
class Polynomial {
 public:
  Polynomial() = default;
  explicit Polynomial(uint32_t constant);
  static Polynomial of_value(ir::ValueId value);

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-() const { return *this * Polynomial(UINT32_MAX); }
  Polynomial operator-(const Polynomial& other) const { return *this + -other; }
  Polynomial operator*(const Polynomial& other) const;
  auto operator<=>(const Polynomial&) const = default;

  bool is_zero() const { return monomials_.empty(); }
  size_t size() const;
  int32_t constant_term() const;
  std::optional<int32_t> as_constant() const;
  // The integer m for which this is m times `unit`, if there is one.
  std::optional<int64_t> ratio_to(const Polynomial& unit) const;
  // This, given that `known` is `value`. Only a `known` that is one host value plus a constant tells anything.
  Polynomial given(const Polynomial& known, uint32_t value) const;
  // Adds the Int instructions that compute it to the entry block.
  ir::ValueId emit(ir::Function& fn) const;

 private:
  void add(const std::vector<ir::ValueId>& factors, uint32_t coefficient);

  std::map<std::vector<ir::ValueId>, uint32_t> monomials_;  // Sorted factors, and a coefficient that is not zero.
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
  Form operator+(const Form& other) const;
  Form operator-(const Form& other) const { return *this + other * -Polynomial(1); }
  Form operator*(const Polynomial& factor) const;
  auto operator<=>(const Form&) const = default;
};

// The form of an Int or a Long, given those of all earlier values. A phi is opaque.
Form expand(const ir::Function& fn, const HostValues& host, ir::ValueId value, const std::vector<Form>& forms);

struct KernelPlan;

// The form of each Int and Long of `fn`, which is optimised and has the plan's scalars. They know how the scalars are
// related, as n and 2 * n + 1 are. They are for comparing, and cannot be emitted.
std::vector<Form> kernel_forms(const KernelPlan& plan, const ir::Function& fn);

}  // namespace craton::analyzer
