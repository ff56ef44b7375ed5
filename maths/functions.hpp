#pragma once

#include <span>
#include <string_view>

// X(name, arity): the methods of java.lang.Math whose last bit Java leaves open, each a template of this part.
// clang-format off
#define CRATON_MATHS_FUNCTIONS(X)                                                                        \
  X(exp, 1) X(expm1, 1) X(log, 1) X(log10, 1) X(log1p, 1) X(pow, 2) X(cbrt, 1) X(sinh, 1) X(cosh, 1)     \
  X(tanh, 1) X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(atan2, 2) X(hypot, 2)
// clang-format on

// The first `arity` of two arguments.
#define CRATON_MATHS_ARGUMENTS_1(x, y) x
#define CRATON_MATHS_ARGUMENTS_2(x, y) x, y

namespace craton::maths {

inline constexpr size_t kFunctionCount = 18;

// A function as machine code. One of one argument ignores the second.
struct Function {
  std::string_view name;
  int arity;
  double (*fastest)(double, double);   // On this CPU.
  double (*portable)(double, double);  // The same bits, with no need of FMA instructions.
};

std::span<const Function, kFunctionCount> functions();
const Function* find_function(std::string_view name);

}  // namespace craton::maths
