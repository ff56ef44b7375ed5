#include "maths/functions.hpp"

#include <algorithm>

#include "maths/exponential.hpp"
#include "maths/trigonometric.hpp"

namespace craton::maths {
namespace {

#define X(name, arity)                                                                            \
  double portable_##name(double x, [[maybe_unused]] double y) {                                   \
    return name<double>(CRATON_MATHS_ARGUMENTS_##arity(x, y));                                    \
  }                                                                                               \
  [[gnu::target("fma"), gnu::flatten]] double fused_##name(double x, [[maybe_unused]] double y) { \
    return name<double>(CRATON_MATHS_ARGUMENTS_##arity(x, y));                                    \
  }
CRATON_MATHS_FUNCTIONS(X)
#undef X

}  // namespace

std::span<const Function, kFunctionCount> functions() {
#define X(name, arity) {#name, arity, __builtin_cpu_supports("fma") ? fused_##name : portable_##name, portable_##name},
  static const Function table[] = {CRATON_MATHS_FUNCTIONS(X)};
#undef X
  return table;
}

const Function* find_function(std::string_view name) {
  const std::span<const Function> all = functions();
  const auto found = std::ranges::find(all, name, &Function::name);
  return found != all.end() ? &*found : nullptr;
}

}  // namespace craton::maths
