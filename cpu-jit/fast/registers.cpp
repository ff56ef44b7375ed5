#include "cpu-jit/fast/registers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

namespace craton::jit::fast {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// Slots are shared as registers are, as far as one word can keep track of them.
constexpr uint32_t kSharedSlots = 64;

// Of points; `to` is beyond it.
struct Range {
  uint32_t from;
  uint32_t to;
};

// A value, or a phi with those of its operands that can share its place.
struct Bundle {
  std::vector<Range> ranges;  // In order.
  float weight = 0;           // The accesses to memory that a register spares it.
};

// How often each kind is made.
struct Calls {
  double of_java = 0;
  double of_c = 0;
};

bool calls_c(Op op) { return op == Op::CallNative || op == Op::CallPure || op == Op::Offer || op == Op::BytesEqual; }

bool overlap(std::span<const Range> a, std::span<const Range> b) {
  while (!a.empty() && !b.empty()) {
    if (a[0].to <= b[0].from) {
      a = a.subspan(1);
    } else if (b[0].to <= a[0].from) {
      b = b.subspan(1);
    } else {
      return true;
    }
  }
  return false;
}

class Allocator {
 public:
  Allocator(const ir::Function& fn, const Schedule& schedule, const Selection& selection)
      : fn_(fn),
        schedule_(schedule),
        selection_(selection),
        extents_(fn.blocks.size()),
        bundles_(fn.insts.size()),
        leaders_(fn.insts.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  Allocation run() {
    number_points();
    find_ranges();
    join_phis();
    for (const ValueId value : by_density()) assign(value);
    for (ValueId value = 0; value < fn_.insts.size(); ++value) out_.homes[value] = out_.homes[leader_of(value)];
    return std::move(out_);
  }

 private:
  struct Use {
    BlockId block;
    uint32_t point;
    uint32_t earlier;  // Of the same value, counted from 1.
  };

  // Phis and parameters are written together, where their block starts.
  void number_points() {
    out_.points.resize(fn_.insts.size());
    calls_before_.resize(1);
    Calls calls;
    for (const BlockId block : schedule_.order) {
      const auto add_points = [&] {
        calls_before_.insert(calls_before_.end(), 2, calls);
        return static_cast<uint32_t>(calls_before_.size() - 3);
      };
      const uint32_t start = add_points();
      for (const ValueId value : fn_.blocks[block].insts) {
        if (fn_[value].op == Op::Call) calls.of_java += schedule_.frequency[block];
        if (calls_c(fn_[value].op)) calls.of_c += schedule_.frequency[block];
        out_.points[value] = selection_.is_emitted(fn_, value) ? add_points() : start;
      }
      extents_[block] = {start, static_cast<uint32_t>(calls_before_.size() - 1)};
    }
    out_.homes.resize(fn_.insts.size());
    out_.occupied.resize(calls_before_.size());
    occupied_slots_.resize(calls_before_.size());
  }

  void find_ranges() {
    std::vector<Use> uses;
    std::vector<uint32_t> latest(fn_.insts.size());
    const auto using_at = [&](ValueId user, float weight) {
      return [&, user, weight](ValueId value) {
        const Use use = {fn_[user].block, out_.points[user], latest[value]};
        bundles_[value].weight += weight;
        if (use.earlier != 0 && uses[use.earlier - 1].block == use.block) {
          uses[use.earlier - 1].point = std::max(uses[use.earlier - 1].point, use.point);
        } else {
          uses.push_back(use);
          latest[value] = uses.size();
        }
      };
    };
    for (const BlockId block : schedule_.order) {
      for (const ValueId value : fn_.blocks[block].insts) {
        const ir::Inst& inst = fn_[value];
        for (size_t i = 0; inst.op == Op::Phi && i < inst.operands.size(); ++i) {
          const BlockId from = fn_.blocks[block].predecessors[i];
          selection_.for_each_source(fn_, inst.operands[i],
                                     using_at(fn_.blocks[from].insts.back(), schedule_.frequency[from]));
        }
        if (!selection_.is_emitted(fn_, value)) continue;
        selection_.for_each_input(fn_, value,
                                  using_at(value, inst.op == Op::KeepAlive ? 0 : schedule_.frequency[block]));
        if (inst.state != ir::kNoValue) selection_.for_each_input(fn_, inst.state, using_at(value, 0));
      }
    }

    live_until_.resize(fn_.blocks.size());
    for (ValueId value = 0; value < fn_.insts.size(); ++value) {
      if (latest[value] == 0) continue;
      for (uint32_t each = latest[value]; each != 0; each = uses[each - 1].earlier)
        extend(value, uses[each - 1].block, uses[each - 1].point + 1);
      finish_ranges(value);
    }
  }

  // Makes the value live on every way from where it is made to that point.
  void extend(ValueId value, BlockId block, uint32_t end) {
    size_t unexplored = live_blocks_.size();
    const auto reach = [&](BlockId each, uint32_t until) {
      if (live_until_[each] == 0) live_blocks_.push_back(each);
      live_until_[each] = std::max(live_until_[each], until);
    };
    for (reach(block, end); unexplored < live_blocks_.size(); ++unexplored) {
      const BlockId each = live_blocks_[unexplored];
      if (each == fn_[value].block) continue;
      for (const BlockId from : fn_.blocks[each].predecessors) reach(from, extents_[from].to);
    }
  }

  void finish_ranges(ValueId value) {
    const BlockId made_in = fn_[value].block;
    Bundle& bundle = bundles_[value];
    bundle.weight += schedule_.frequency[made_in];
    std::ranges::sort(live_blocks_, {}, [&](BlockId block) { return extents_[block].from; });
    for (const BlockId block : live_blocks_) {
      const Range range = {block == made_in ? out_.points[value] + 1 : extents_[block].from, live_until_[block]};
      if (!bundle.ranges.empty() && bundle.ranges.back().to == range.from) {
        bundle.ranges.back().to = range.to;
      } else {
        bundle.ranges.push_back(range);
      }
      live_until_[block] = 0;
    }
    live_blocks_.clear();
  }

  ValueId leader_of(ValueId value) {
    while (leaders_[value] != value) value = leaders_[value] = leaders_[leaders_[value]];
    return value;
  }

  // The busiest edges go first, since joining one operand may rule out another.
  void join_phis() {
    struct Copy {
      float frequency;
      ValueId phi;
      ValueId operand;
    };
    std::vector<Copy> copies;
    for (ValueId phi = 0; phi < fn_.insts.size(); ++phi) {
      if (fn_[phi].op != Op::Phi || bundles_[phi].ranges.empty()) continue;
      for (size_t i = 0; const BlockId from : fn_.blocks[fn_[phi].block].predecessors)
        copies.push_back({schedule_.frequency[from], phi, fn_[phi].operands[i++]});
    }
    std::ranges::sort(copies, std::greater(), &Copy::frequency);
    for (const auto [frequency, phi, operand] : copies) {
      Bundle& kept = bundles_[leader_of(phi)];
      Bundle& joining = bundles_[leader_of(operand)];
      if (joining.ranges.empty() || overlap(kept.ranges, joining.ranges)) continue;
      std::vector<Range> ranges(kept.ranges.size() + joining.ranges.size());
      std::ranges::merge(kept.ranges, joining.ranges, ranges.begin(), {}, &Range::from, &Range::from);
      kept = {std::move(ranges), kept.weight + joining.weight - frequency};
      joining = {};
      leaders_[leader_of(operand)] = leader_of(phi);
    }
  }

  std::vector<ValueId> by_density() const {
    std::vector<std::pair<float, ValueId>> ranked;
    for (ValueId value = 0; value < fn_.insts.size(); ++value) {
      uint32_t length = 0;
      for (const auto [from, to] : bundles_[value].ranges) length += to - from;
      // By the root, so that a long life does not lose every register to values that are seldom used.
      if (length != 0) ranked.emplace_back(-bundles_[value].weight / std::sqrt(static_cast<float>(length)), value);
    }
    std::ranges::sort(ranked);
    std::vector<ValueId> values(ranked.size());
    std::ranges::transform(ranked, values.begin(), [](const auto& each) { return each.second; });
    return values;
  }

  template <typename Set>
  static Set taken_during(const Bundle& bundle, const std::vector<Set>& occupied) {
    Set taken = 0;
    for (const auto [from, to] : bundle.ranges)
      taken = std::reduce(&occupied[from], &occupied[to], taken, std::bit_or());
    return taken;
  }

  template <typename Set>
  static void occupy(const Bundle& bundle, uint32_t index, std::vector<Set>& occupied) {
    for (const auto [from, to] : bundle.ranges) {
      for (Set& each : std::span(&occupied[from], &occupied[to])) each |= Set{1} << index;
    }
  }

  // Those of the free registers that cost it least, if that is less than they spare it.
  RegisterSet best_registers(ValueId value) const {
    const Bundle& bundle = bundles_[value];
    const RegisterSet free = ~taken_during(bundle, out_.occupied);
    Calls calls;
    for (const auto [from, to] : bundle.ranges) {
      calls.of_java += calls_before_[to - 1].of_java - calls_before_[from].of_java;
      calls.of_c += calls_before_[to - 1].of_c - calls_before_[from].of_c;
    }
    // Each call that it lives through takes a store and a load.
    const bool is_floating = ir::is_floating(fn_[value].type);
    const std::pair<RegisterSet, float> choices[] = {
        {is_floating ? kFloating : kOtherGeneral, static_cast<float>(2 * (calls.of_java + calls.of_c))},
        {is_floating ? 0 : kSavedByC, static_cast<float>(2 * calls.of_java)},
    };
    std::pair<RegisterSet, float> best = {0, bundle.weight};
    for (const auto& [registers, cost] : choices) {
      if ((registers & free) != 0 && cost < best.second) best = {registers & free, cost};
    }
    return best.first;
  }

  void assign(ValueId value) {
    const Bundle& bundle = bundles_[value];
    if (RegisterSet registers = best_registers(value); registers != 0) {
      // Most instructions overwrite their first operand.
      const ir::Inst& inst = fn_[value];
      const Home first = ir::is_arithmetic(inst.op) ? out_.homes[leader_of(inst.operands[0])] : Home{};
      if (first.kind == Home::Kind::Register && (registers >> first.index & 1) != 0) registers = 1U << first.index;
      const auto index = static_cast<uint32_t>(std::countr_zero(registers));
      occupy(bundle, index, out_.occupied);
      out_.used |= 1U << index;
      out_.homes[value] = {Home::Kind::Register, index};
      return;
    }
    auto index = static_cast<uint32_t>(std::countr_one(taken_during(bundle, occupied_slots_)));
    if (index < kSharedSlots) {
      occupy(bundle, index, occupied_slots_);
    } else {
      index = std::max(out_.slots, kSharedSlots);
    }
    out_.slots = std::max(out_.slots, index + 1);
    out_.homes[value] = {Home::Kind::Slot, index};
  }

  const ir::Function& fn_;
  const Schedule& schedule_;
  const Selection& selection_;
  Allocation out_;
  std::vector<Range> extents_;            // By block.
  std::vector<Calls> calls_before_;       // By point: those that read at earlier points.
  std::vector<uint64_t> occupied_slots_;  // By point.
  std::vector<Bundle> bundles_;           // By their leaders.
  std::vector<ValueId> leaders_;
  // Of the value whose ranges are being found.
  std::vector<uint32_t> live_until_;
  std::vector<BlockId> live_blocks_;
};

}  // namespace

Allocation allocate_registers(const ir::Function& fn, const Schedule& schedule, const Selection& selection) {
  return Allocator(fn, schedule, selection).run();
}

}  // namespace craton::jit::fast
