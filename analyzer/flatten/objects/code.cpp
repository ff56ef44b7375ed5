#include "analyzer/flatten/objects/code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace craton::analyzer::flat {
namespace {

using ir::BlockId;
using ir::kEntry;
using ir::Op;
using ir::ValueId;

constexpr size_t kMostInstructions = 16'000;
// A loop with more places that need the CPU is unlikely to keep clear of them all.
constexpr size_t kMostObstacles = 16;

// The blocks from which control can get to one in `work`, without passing through one that is `closed`.
std::vector<bool> find_blocks_leading_to(const ir::Function& fn, std::vector<BlockId> work,
                                         const std::vector<bool>& closed) {
  std::vector<bool> leads(fn.blocks.size());
  while (!work.empty()) {
    const BlockId block = work.back();
    work.pop_back();
    if (leads[block] || closed[block]) continue;
    leads[block] = true;
    work.insert(work.end(), fn.blocks[block].predecessors.begin(), fn.blocks[block].predecessors.end());
  }
  return leads;
}

// A header's first predecessor enters the loop, and the others close it.
bool can_repeat(const ir::Function& fn, BlockId header, const std::vector<bool>& closed) {
  const std::vector<BlockId>& ways = fn.blocks[header].predecessors;
  return find_blocks_leading_to(fn, {ways.begin() + 1, ways.end()}, closed)[header];
}

}  // namespace

std::string name_of(ir::World& world, const Method& method) {
  return classfile::qualified_name(world.file_of(method.holder)->name, method.info->name);
}

void Code::begin_attempt() {
  Emitter::begin_attempt();
  depth = 1;
  obstacles.clear();
  obstructed_loops.clear();
}

bool Code::finish(BlockId header) {
  // A loop whose every trip needs the CPU is as much of a dead end as its body.
  std::vector<bool> closed(fn.blocks.size());
  for (const BlockId loop : obstructed_loops) closed[loop] = !can_repeat(fn, loop, closed);
  if (!can_repeat(fn, header, closed)) return false;

  std::vector<BlockId> ends = {header};
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    if (!fn.blocks[block].insts.empty() && fn.terminator(block).op == Op::Return) ends.push_back(block);
  }
  const std::vector<bool> useful = find_blocks_leading_to(fn, std::move(ends), closed);
  for (BlockId block = 0; block < useful.size(); ++block) {
    const std::vector<BlockId> ways = fn.blocks[block].successors;
    if (!useful[block] || ways.size() != 2 || useful[ways[0]] == useful[ways[1]]) continue;
    flow.block = block;
    position = fn.terminator(block).position;
    require(fn.terminator(block).operands[0], useful[ways[0]]);
    fn.keep_only_edge(block, ways[useful[ways[0]] ? 0 : 1]);
  }
  return true;
}

// What stands in the way inside the JDK is told of the call, which is all that the user can change.
Rejected Code::reject(Reason reason, std::string cause, std::string fix) const {
  if (!library_call || !cause.starts_with("it "))
    return source->reject(reason, source_bci, std::move(cause), std::move(fix));
  return source->reject(reason, source_bci, name_of(world_, *library_call) + cause.substr(2), kMoveTheCall);
}

void Code::abandon(Reason reason, std::string cause, std::string fix) {
  obstacles.push_back(reject(reason, std::move(cause), std::move(fix)));
  const auto is_no_throw = [](const Rejected& each) { return each.reason != Reason::Throw; };
  if (std::cmp_greater(std::ranges::count_if(obstacles, is_no_throw), kMostObstacles)) {
    throw CannotFlatten{*std::ranges::find_if(obstacles, is_no_throw)};
  }
  throw DeadEnd{};
}

void Code::give_up(Reason reason, std::string cause, std::string fix) const {
  throw CannotFlatten{reject(reason, std::move(cause), std::move(fix))};
}

void Code::meet(ir::Obstacle obstacle) {
  using enum ir::Obstacle;
  switch (obstacle) {
    case Impossible: break;
    case Null: abandon(Reason::Throw, "it uses a reference that is null", "give it a value first");
    case FailedCast: abandon(Reason::TypeCheck, "a cast fails", "test the class first");
    case UnbalancedLock: abandon(Reason::Throw, "it releases a lock that it does not hold", "compile it with javac");
    case ChangedAfterStore:
      abandon(Reason::Allocation, "it changes a new object after storing it", "store it once it is complete");
    case ObjectChain: give_up(Reason::Allocation, "a loop builds a chain of objects", "keep their values in an array");
    case CarriedObject:
      give_up(Reason::Allocation, "an array or a mutable object lives on into a loop's next iteration",
              "make it once before that loop, and reuse it");
  }
}

ValueId Code::add(BlockId block, ir::Inst inst) {
  if (size() > kMostInstructions) {
    give_up(Reason::TooLarge, fmt::format("with its calls inlined, the loop has over {} operations", kMostInstructions),
            "split it into several loops");
  }
  levels_.resize(fn.insts.size(), depth);
  levels_.push_back(block == kEntry ? 0 : depth);
  return Emitter::add(block, std::move(inst));
}

ValueId Code::add_pure(ir::Inst inst) {
  uint32_t level = 0;
  for (const ValueId operand : inst.operands) {
    if (!is_host(operand)) level = std::max(level, level_of(operand));
  }
  if (level == 0) return add_to_entry(std::move(inst));
  const ValueId value = add(flow.block, std::move(inst));
  levels_[value] = level;
  return value;
}

}  // namespace craton::analyzer::flat
