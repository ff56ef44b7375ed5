#include "analyzer/flatten/body.hpp"

#include <algorithm>

namespace craton::analyzer {

Body::Body(ir::Function function)
    : fn(std::move(function)), loops(fn, ir::Dominators(fn)), is_doomed(fn.blocks.size()) {
  for (ir::BlockId block = fn.blocks.size(); block-- > 0;) {
    const ir::Op last = fn.terminator(block).op;
    const std::vector<ir::BlockId>& successors = fn.blocks[block].successors;
    const auto doomed = [&](ir::BlockId each) -> bool { return is_doomed[each]; };
    is_doomed[block] =
        last == ir::Op::Try ? doomed(successors[0]) : last != ir::Op::Return && std::ranges::all_of(successors, doomed);
  }
}

}  // namespace craton::analyzer
