#pragma once

#include <vector>

#include "ir/core/function.hpp"
#include "ir/core/loops.hpp"

namespace craton::ir {

// A method in the IR, as build_function leaves it.
struct Body {
  explicit Body(Function function);

  const Function fn;
  const Loops loops;
  std::vector<bool> is_doomed;  // By block: every way on from it ends in a throw.
};

}  // namespace craton::ir
