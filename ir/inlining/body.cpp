#include "ir/inlining/body.hpp"

#include <algorithm>

namespace craton::ir {

Body::Body(Function function) : fn(std::move(function)), loops(fn, Dominators(fn)), is_doomed(fn.blocks.size()) {
  for (BlockId block = fn.blocks.size(); block-- > 0;) {
    const Op last = fn.terminator(block).op;
    const std::vector<BlockId>& successors = fn.blocks[block].successors;
    const auto doomed = [&](BlockId each) -> bool { return is_doomed[each]; };
    is_doomed[block] =
        last == Op::Try ? doomed(successors[0]) : last != Op::Return && std::ranges::all_of(successors, doomed);
  }
}

bool Body::is_header(BlockId block) const {
  return std::ranges::any_of(fn.blocks[block].predecessors, [&](BlockId from) { return from >= block; });
}

}  // namespace craton::ir
