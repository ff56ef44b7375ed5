#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <unordered_map>

#include "analyzer/kernel/interval.hpp"
#include "ir/core/loops.hpp"
#include "loops/induction.hpp"
#include "ptx-emitter/lower/builder.hpp"
#include "ptx-emitter/lower/lowering.hpp"

namespace craton::ptx {
namespace {

using ir::BlockId;
using ir::Condition;
using ir::Op;
using ir::ValueId;

// In instructions.
constexpr size_t kLargestUnrolledLoop = 640;
constexpr size_t kLargestFunction = 4000;

constexpr size_t kMostConstantTrips = 32;
constexpr size_t kLargestUnrollFactor = 8;

struct Candidate {
  ir::Loop loop;
  ir::CountedLoop counted;
  int64_t step;
  size_t size;
};

// The innermost loops that count in constant steps, the last first. Copying one then leaves the rest as described,
// since it changes only code that it dominates.
std::vector<Candidate> find_candidates(const ir::Function& fn) {
  const ir::Dominators dominators(fn);
  const ir::Loops loops(fn, dominators);
  std::vector<Candidate> found;
  for (ir::LoopId id = 0; id < loops.all().size(); ++id) {
    const ir::Loop& loop = loops[id];
    if (!loop.children.empty()) continue;
    const std::optional<ir::CountedLoop> counted = ir::find_counted_loop(fn, dominators, loops, id);
    if (!counted || !fn.constant(counted->counter.step)) continue;
    if (fn[counted->bound].type != fn[counted->counter.phi].type) continue;  // An int may wrap before a long bound.
    size_t size = 0;
    for (const BlockId block : loop.blocks) size += fn.blocks[block].insts.size();
    found.push_back({loop, *counted, *fn.constant(counted->counter.step), size});
  }
  std::ranges::sort(found, std::greater(), [&](const Candidate& c) { return dominators.rank(c.loop.header); });
  return found;
}

// Lays copies of a loop's body end to end, between its preheader and itself. A copy leaves out the counter's test, but
// keeps any other exit.
class LoopCopier {
 public:
  LoopCopier(ir::Function& fn, const Candidate& candidate)
      : fn_(fn), loop_(candidate.loop), counted_(candidate.counted), phis_(fn.phis(loop_.header)) {
    for (const BlockId block : loop_.blocks) copy_of_block_[block] = kOriginal;
    find_outside_uses();
    tail = loop_.preheader;
    for (const ValueId phi : phis_) carried.push_back(fn.incoming(phi, tail));
    fn.remove_edge(tail, loop_.header);
  }

  // Where control has got to, in a block whose jump has no target yet, and the values of the header's phis there.
  BlockId tail;
  std::vector<ValueId> carried;

  const std::vector<ValueId>& phis() const { return phis_; }

  void append_trip() {
    Renaming& values = copies_.emplace_back();
    for (size_t i = 0; i < phis_.size(); ++i) values[phis_[i]] = carried[i];
    std::unordered_map<BlockId, BlockId> blocks;
    for (const BlockId block : loop_.blocks) {
      blocks[block] = fn_.add_block();
      copy_of_block_[blocks[block]] = copies_.size() - 1;
      // With no inner loop, and blocks in reverse postorder, every operand has been copied before its use.
      for (const ValueId value : fn_.blocks[block].insts) {
        if (values.contains(value)) continue;
        ir::Inst inst = fn_[value];
        for (ValueId& operand : inst.operands) operand = renamed(values, operand);
        values[value] = fn_.add(blocks[block], std::move(inst));
      }
    }
    for (const BlockId block : loop_.blocks) copy_edges(block, blocks, values);
    fn_.keep_only_edge(blocks[counted_.test], blocks[counted_.body]);
    fn_.add_edge(tail, blocks[loop_.header]);
    tail = blocks[loop_.latches[0]];
    for (size_t i = 0; i < phis_.size(); ++i) carried[i] = renamed(values, fn_.incoming(phis_[i], loop_.latches[0]));
  }

  // Joins the tail to a block that has a phi for each of the header's.
  void jump_to(BlockId block, const std::vector<ValueId>& phis) {
    fn_.add_edge(tail, block);
    for (size_t i = 0; i < phis.size(); ++i) fn_[phis[i]].operands.push_back(carried[i]);
  }

  // Goes on into the loop itself, and gives the code after it the values of whichever copy it was reached from.
  void finish() {
    jump_to(loop_.header, phis_);
    for (const Use& use : outside_uses_) {
      const ValueId value = reaching(fn_[use.user].operands[use.position], use.block);
      fn_[use.user].operands[use.position] = value;
    }
  }

 private:
  using Renaming = std::unordered_map<ValueId, ValueId>;
  static constexpr size_t kOriginal = SIZE_MAX;

  struct Use {
    ValueId user;
    size_t position;
    BlockId block;  // For a phi, the predecessor.
  };

  static ValueId renamed(const Renaming& values, ValueId value) {
    const auto found = values.find(value);
    return found == values.end() ? value : found->second;
  }

  void find_outside_uses() {
    for (ValueId user = 0; user < fn_.insts.size(); ++user) {
      const ir::Inst& inst = fn_[user];
      if (inst.block == ir::kNoBlock) continue;
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        const BlockId block = inst.op == Op::Phi ? fn_.blocks[inst.block].predecessors[i] : inst.block;
        if (copy_of_block_.contains(fn_[inst.operands[i]].block) && !copy_of_block_.contains(block)) {
          outside_uses_.push_back({user, i, block});
        }
      }
    }
  }

  void copy_edges(BlockId block, std::unordered_map<BlockId, BlockId>& blocks, const Renaming& values) {
    const BlockId copy = blocks[block];
    if (block != loop_.header) {
      for (const BlockId from : fn_.blocks[block].predecessors) fn_.blocks[copy].predecessors.push_back(blocks[from]);
    }
    for (const BlockId to : fn_.blocks[block].successors) {
      if (to == loop_.header) continue;
      if (blocks.contains(to)) {
        fn_.blocks[copy].successors.push_back(blocks[to]);
        continue;
      }
      for (const ValueId phi : fn_.phis(to)) fn_[phi].operands.push_back(renamed(values, fn_.incoming(phi, block)));
      fn_.add_edge(copy, to);
    }
  }

  // What stands for the loop's `value` in `block`. Most of the phis that this makes are trivial.
  ValueId reaching(ValueId value, BlockId block) {
    if (const auto copy = copy_of_block_.find(block); copy != copy_of_block_.end()) {
      return copy->second == kOriginal ? value : renamed(copies_[copy->second], value);
    }
    if (const auto known = merges_.find({value, block}); known != merges_.end()) return known->second;
    const std::vector<BlockId>& predecessors = fn_.blocks[block].predecessors;
    if (predecessors.size() == 1) return reaching(value, predecessors[0]);
    const ValueId phi = merges_[{value, block}] = fn_.add(block, {Op::Phi, fn_[value].type});
    for (const BlockId from : predecessors) {
      const ValueId operand = reaching(value, from);
      fn_[phi].operands.push_back(operand);
    }
    return phi;
  }

  ir::Function& fn_;
  const ir::Loop& loop_;
  const ir::CountedLoop& counted_;
  const std::vector<ValueId> phis_;
  std::vector<Renaming> copies_;
  std::unordered_map<BlockId, size_t> copy_of_block_;
  std::vector<Use> outside_uses_;
  std::map<std::pair<ValueId, BlockId>, ValueId> merges_;
};

// How many times the counter's test passes, if that is known and few.
std::optional<size_t> constant_trips(const ir::Function& fn, const Candidate& candidate) {
  const ir::CountedLoop& counted = candidate.counted;
  const std::optional<ir::Bits> start = fn.constant(counted.counter.start);
  const std::optional<ir::Bits> offset = counted.offset == ir::kNoValue ? 0 : fn.constant(counted.offset);
  const std::optional<ir::Bits> bound = fn.constant(counted.bound);
  if (!start || !offset || !bound) return std::nullopt;
  const ir::Type type = fn[counted.counter.phi].type;
  const ir::Bits first = ir::truncated(type, static_cast<uint64_t>(*start) + *offset);
  const size_t trips = analyzer::count_trips(first, candidate.step, counted.condition, *bound, type);
  return trips <= kMostConstantTrips ? std::optional(trips) : std::nullopt;
}

bool counts_towards_bound(const Candidate& candidate) {
  const Condition condition = candidate.counted.condition;
  if (candidate.step > kLargestDisplacement || candidate.step < -kLargestDisplacement) return false;
  return candidate.step != 0 && condition != Condition::Ne && (candidate.step > 0) == ir::ascends(condition);
}

// Ends `header` with a test that the next `trips` tests of the loop would all pass. `counter` stands for its counter.
void add_unrolled_test(ir::Function& fn, const Candidate& candidate, size_t trips, BlockId header, ValueId counter) {
  const ir::CountedLoop& counted = candidate.counted;
  const ir::Type type = fn[counter].type;
  const bool rising = candidate.step > 0;
  const uint64_t reach = (trips - 1) * candidate.step;
  const uint64_t least = uint64_t{1} << (type == ir::Type::Long ? 63 : 31);

  // The bound is brought closer by the reach of the unrolled body, saturating.
  Builder preheader = Builder::at_end(fn, candidate.loop.preheader);
  const ValueId clamped =
      preheader.with_constant(rising ? Op::Max : Op::Min, counted.bound, (rising ? least : least - 1) + reach);
  const ValueId bound = preheader.with_constant(Op::Sub, clamped, reach);

  ValueId tested = counter;
  if (counted.tested != counted.counter.phi) {
    ir::Inst displaced = fn[counted.tested];
    std::ranges::replace(displaced.operands, counted.counter.phi, counter);
    tested = fn.add(header, std::move(displaced));
  }
  const auto condition = static_cast<int64_t>(rising ? Condition::Lt : Condition::Gt);
  const ValueId fits = fn.add(header, {Op::Compare, ir::Type::Bool, {tested, bound}, condition});
  fn.add(header, {Op::Branch, ir::Type::Void, {fits}});
}

void unroll_with_remainder(ir::Function& fn, const Candidate& candidate, size_t trips) {
  LoopCopier copier(fn, candidate);
  const BlockId header = fn.add_block();
  std::vector<ValueId> phis;
  ValueId counter = ir::kNoValue;
  for (const ValueId original : copier.phis()) {
    phis.push_back(fn.add(header, {Op::Phi, fn[original].type}));
    if (original == candidate.counted.counter.phi) counter = phis.back();
  }
  add_unrolled_test(fn, candidate, trips, header, counter);
  copier.jump_to(header, phis);

  const auto leave_header = [&] {
    copier.tail = header;
    copier.carried = phis;
  };
  leave_header();
  for (size_t trip = 0; trip < trips; ++trip) copier.append_trip();
  copier.jump_to(header, phis);
  leave_header();
  copier.finish();
}

}  // namespace

bool unroll_constant_loops(ir::Function& fn) {
  std::vector<ir::CountedLoop> unrolled;
  for (const Candidate& candidate : find_candidates(fn)) {
    const std::optional<size_t> trips = constant_trips(fn, candidate);
    if (!trips || *trips * candidate.size > kLargestUnrolledLoop || fn.insts.size() > kLargestFunction) continue;
    LoopCopier copier(fn, candidate);
    for (size_t trip = 0; trip < *trips; ++trip) copier.append_trip();
    copier.finish();
    unrolled.push_back(candidate.counted);
  }
  // What is left of each loop runs only as far as its test, which fails.
  for (const ir::CountedLoop& counted : unrolled) fn.keep_only_edge(counted.test, counted.exit);
  return !unrolled.empty();
}

void unroll_counted_loops(ir::Function& fn, size_t largest_body) {
  for (const Candidate& candidate : find_candidates(fn)) {
    // No load can move up past another exit, and each copy of one is a further place for a warp to split.
    if (candidate.loop.exits.size() > 1) continue;
    const size_t trips = std::bit_floor(std::min(largest_body / candidate.size, kLargestUnrollFactor));
    if (trips > 1 && counts_towards_bound(candidate) && fn.insts.size() <= kLargestFunction) {
      unroll_with_remainder(fn, candidate, trips);
    }
  }
}

}  // namespace craton::ptx
