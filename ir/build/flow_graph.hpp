#pragma once

#include <cstdint>
#include <vector>

#include "classfile/bytecode.hpp"
#include "classfile/class_file.hpp"
#include "support/result.hpp"

namespace craton::ir {

// A straight run of bytecode. In a `try`, only its last instruction may store to a local, so a handler finds the
// locals as they were at its start.
struct BytecodeBlock {
  std::vector<classfile::Instruction> instructions;
  // Indices of blocks. A branch's target comes before the next block, and a switch's default before its cases.
  std::vector<uint32_t> successors;
  std::vector<uint32_t> handlers;  // No two the same.
  uint32_t arrivals = 0;           // The edges that lead here, the method's entry included.
  bool is_loop_header = false;
  std::vector<bool> live;  // The locals whose values at its start may yet be read.
};

struct FlowGraph {
  std::vector<BytecodeBlock> blocks;
  std::vector<uint32_t> order;  // Those that can be reached, in reverse postorder.
};

// The most blocks times frame slots that a method may have.
inline constexpr size_t kMaxFrameCells = size_t{1} << 18;

// Fails for subroutines, for code that is malformed, and beyond kMaxFrameCells.
// Control starts at `start_bci`, which must begin a block.
Result<FlowGraph> build_flow_graph(const classfile::Code& code, uint32_t start_bci);

// The locals that may yet be read once `count` of the block's instructions have run.
std::vector<bool> live_locals(const FlowGraph& graph, const BytecodeBlock& block, size_t count);

}  // namespace craton::ir
