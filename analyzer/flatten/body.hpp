#pragma once

#include <vector>

#include "ir/function.hpp"
#include "ir/loops.hpp"

namespace craton::analyzer {

// A method in the IR, as build_function leaves it.
struct Body {
  explicit Body(ir::Function function);

  const ir::Function fn;
  const ir::Loops loops;
  std::vector<bool> is_doomed;  // By block: every way on from it ends in a throw.
};

}  // namespace craton::analyzer
