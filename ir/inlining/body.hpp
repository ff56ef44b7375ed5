#pragma once

#include <vector>

#include "ir/core/loops.hpp"

namespace craton::ir {

// A method in the IR, as the builder leaves it.
struct Body {
  explicit Body(Function function);

  // The target of an edge that goes back, which may close a cycle that has two ways in.
  bool is_header(BlockId block) const;

  const Function fn;
  const Loops loops;
  std::vector<bool> is_doomed;  // By block: every way on from it ends in a throw.
};

}  // namespace craton::ir
