#include "ir/core/loops.hpp"

#include <utility>

namespace craton::ir {

// Iterates to a fixed point, in which each block's parent is the nearest common ancestor of its predecessors.
Dominators::Dominators(const Function& fn)
    : order_(reverse_postorder(fn)), rank_(fn.blocks.size()), parent_(fn.blocks.size(), kNoBlock) {
  for (uint32_t rank = 0; rank < order_.size(); ++rank) rank_[order_[rank]] = rank;
  const auto common_ancestor = [&](BlockId a, BlockId b) {
    while (a != b) {
      if (rank_[a] < rank_[b]) std::swap(a, b);
      a = parent_[a];
    }
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId block : order_) {
      BlockId parent = kNoBlock;
      for (const BlockId predecessor : fn.blocks[block].predecessors) {
        if (predecessor != kEntry && parent_[predecessor] == kNoBlock) continue;
        parent = parent == kNoBlock ? predecessor : common_ancestor(parent, predecessor);
      }
      changed |= std::exchange(parent_[block], parent) != parent;
    }
  }
  number_subtrees();
}

void Dominators::number_subtrees() {
  subtrees_.resize(parent_.size());
  for (size_t rank = order_.size(); --rank > 0;) subtrees_[parent_[order_[rank]]].size += subtrees_[order_[rank]].size;
  std::vector<uint32_t> numbered(parent_.size(), 1);  // How much of each subtree.
  for (size_t rank = 1; rank < order_.size(); ++rank) {
    const BlockId parent = parent_[order_[rank]];
    Subtree& subtree = subtrees_[order_[rank]];
    subtree.first = subtrees_[parent].first + numbered[parent];
    numbered[parent] += subtree.size;
  }
}

bool Dominators::dominates(BlockId above, BlockId below) const {
  return subtrees_[below].first - subtrees_[above].first < subtrees_[above].size;
}

Loops::Loops(const Function& fn, const Dominators& dominators) : innermost_(fn.blocks.size(), kNoLoop) {
  // An outer header comes first, so an inner loop takes its blocks from the loop around it.
  for (const BlockId header : dominators.order()) {
    Loop loop;
    std::vector<BlockId> entries;
    for (const BlockId predecessor : fn.blocks[header].predecessors) {
      const bool is_latch = dominators.dominates(header, predecessor);
      (is_latch ? loop.latches : entries).push_back(predecessor);
      irreducible_ |= !is_latch && dominators.rank(predecessor) > dominators.rank(header);
    }
    if (loop.latches.empty()) continue;

    const LoopId id = loops_.size();
    loop.header = header;
    if (entries.size() == 1) loop.preheader = entries[0];
    loop.parent = std::exchange(innermost_[header], id);
    if (loop.parent != kNoLoop) {
      loop.depth = loops_[loop.parent].depth + 1;
      loops_[loop.parent].children.push_back(id);
    }
    for (std::vector<BlockId> work = loop.latches; !work.empty();) {
      const BlockId block = work.back();
      work.pop_back();
      if (std::exchange(innermost_[block], id) == id) continue;
      work.insert(work.end(), fn.blocks[block].predecessors.begin(), fn.blocks[block].predecessors.end());
    }
    loops_.push_back(std::move(loop));
  }

  for (const BlockId block : dominators.order()) {
    for (LoopId id = innermost_[block]; id != kNoLoop; id = loops_[id].parent) {
      loops_[id].blocks.push_back(block);
      for (const BlockId successor : fn.blocks[block].successors) {
        if (!contains(id, successor)) loops_[id].exits.push_back({block, successor});
      }
    }
  }
}

bool Loops::contains(LoopId loop, BlockId block) const {
  LoopId around = innermost_[block];
  while (around != kNoLoop && around > loop) around = loops_[around].parent;
  return around == loop;
}

}  // namespace craton::ir
