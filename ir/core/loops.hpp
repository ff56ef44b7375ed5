#pragma once

#include <cstdint>
#include <vector>

#include "ir/core/function.hpp"

namespace craton::ir {

// Every block of the function must be reachable. Like Loops, it describes the function as it was when it was made.
class Dominators {
 public:
  explicit Dominators(const Function& fn);

  BlockId parent(BlockId block) const { return parent_[block]; }  // kNoBlock for the entry.
  bool dominates(BlockId above, BlockId below) const;             // A block dominates itself.
  const std::vector<BlockId>& order() const { return order_; }    // Reverse postorder.
  uint32_t rank(BlockId block) const { return rank_[block]; }     // Its position in order().

 private:
  // A block and all that it dominates are adjacent in a preorder of the tree.
  struct Subtree {
    uint32_t first = 0;
    uint32_t size = 1;
  };

  void number_subtrees();

  std::vector<Subtree> subtrees_;
  std::vector<BlockId> order_;
  std::vector<uint32_t> rank_;
  std::vector<BlockId> parent_;
};

struct Edge {
  BlockId from;
  BlockId to;
};

using LoopId = uint32_t;
inline constexpr LoopId kNoLoop = UINT32_MAX;

struct Loop {
  BlockId header = kNoBlock;
  BlockId preheader = kNoBlock;  // The header's one predecessor outside the loop, if it has just one.
  std::vector<BlockId> latches;  // The sources of its back edges.
  std::vector<BlockId> blocks;   // With those of inner loops, in reverse postorder.
  std::vector<Edge> exits;
  LoopId parent = kNoLoop;
  std::vector<LoopId> children;
  uint32_t depth = 1;
};

// The natural loops. An outer loop has a lower id than the loops in it.
class Loops {
 public:
  Loops(const Function& fn, const Dominators& dominators);

  const std::vector<Loop>& all() const { return loops_; }
  const Loop& operator[](LoopId loop) const { return loops_[loop]; }
  LoopId innermost(BlockId block) const { return innermost_[block]; }  // kNoLoop outside all loops.
  bool contains(LoopId loop, BlockId block) const;
  // Whether some cycle has two ways in, and so is not among the loops.
  bool irreducible() const { return irreducible_; }

 private:
  std::vector<Loop> loops_;
  std::vector<LoopId> innermost_;
  bool irreducible_ = false;
};

}  // namespace craton::ir
