#include "ptx-emitter/tiles/tile_builder.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "ir/passes/passes.hpp"

namespace craton::ptx {
namespace {

using ir::Condition;
using ir::kEntry;
using ir::Op;
using ir::Term;
using ir::Type;
using ir::ValueId;

// Spells each Int that is a constant away from an earlier one as that sum. Neighbouring points then share their loads
// and their addresses, however the program wrote its subscripts.
void relate_subscripts(const analyzer::KernelPlan& plan, ir::Function& fn) {
  const ir::Dominators dominators(fn);
  const std::vector<analyzer::Form> forms = analyzer::kernel_forms(plan, fn);
  std::map<analyzer::Form, std::vector<ValueId>> relatives;
  for (ValueId value = 0; value < forms.size(); ++value) {
    if (fn[value].type != Type::Int || forms[value].terms.empty()) continue;
    const uint32_t constant = forms[value].base.constant_term();
    std::vector<ValueId>& earlier = relatives[forms[value] - analyzer::Form{analyzer::Polynomial(constant)}];
    const auto found = std::ranges::find_if(
        earlier, [&](ValueId other) { return dominators.dominates(fn[other].block, fn[value].block); });
    if (found == earlier.end()) {
      earlier.push_back(value);
      continue;
    }
    const auto distance = static_cast<int32_t>(constant - forms[*found].base.constant_term());
    const ValueId addend = fn.add_constant(Type::Int, distance);
    fn[value] = {Op::Add, Type::Int, {*found, addend}, 0, fn[value].bci, fn[value].block};
  }
}

}  // namespace

TileBuilder::TileBuilder(const Patterns& patterns, const TileLayout& layout)
    : patterns(patterns), layout(layout), code(patterns.point), cursor{code.fn, kEntry, 0} {
  thread = builtin(kThreadIndex);
  const int across = layout.axes[kX].lanes;
  lane[kX] = across == layout.threads() ? thread : thread & (across - 1);
  if (layout.axes[kY].lanes > 1) lane[kY] = thread >> std::countr_zero(static_cast<unsigned>(across));
  if (layout.helpers != 0) owns_point_.push_back({id(thread), Condition::Lt, id(layout.lanes())});
  for (uint32_t axis = 0; axis < std::min(patterns.mapping.axes, kY + 1); ++axis) place_along(axis);
  move_new_code_first();
}

Term TileBuilder::builtin(int64_t which) {
  return term(code.fn.add(cursor.block, {Op::GridIndex, Type::Int, {}, which}));
}

// Nothing overflows where it matters: a block has at least one point, and only offsets within a tile are compared.
void TileBuilder::place_along(uint32_t axis) {
  const auto [lanes, points, adjacent] = layout.axes[axis];
  const int span = layout.axes[axis].span();
  const uint32_t dimension = patterns.mapping.dimension_of[axis];
  const Term start = builtin(dimension);
  origin[axis] = start;
  if (points > 1) copy[axis] = builtin(kCopyAlong + axis);
  const Term first = lane[axis] * (adjacent ? points : 1);
  const Term onward = copy[axis] * (adjacent ? 1 : lanes);

  const int64_t fixed_trips = patterns.plan.fixed_trips[dimension];
  if (span > 1 && (fixed_trips == 0 || fixed_trips % span != 0)) {
    const Term trips = fixed_trips != 0 ? Term(static_cast<int32_t>(fixed_trips)) : builtin(kTripsAlong + axis);
    if (layout.edges == Edges::MoveBack) {
      origin[axis] = min(start, trips - span);
      owns_point_.push_back({id(first + onward), Condition::Ge, id(start - origin[axis])});
    } else if (layout.edges == Edges::Skip) {
      owns_point_.push_back({id(first + onward), Condition::Lt, id(trips - start)});
    } else {
      require(trips - start >= span);
    }
  }

  const ValueId index = id(origin[axis] + first + onward);
  for (ValueId value = 0; value < patterns.fn.insts.size(); ++value) {
    if (patterns.fn[value].op == Op::GridIndex && patterns.fn[value].immediate == dimension) {
      code.fn.replace_uses(value, index);
    }
  }
}

void TileBuilder::move_new_code_first() {
  code.fn.bring_forward(kEntry, [&](ValueId value) { return value >= patterns.fn.insts.size(); });
}

Term TileBuilder::rebuild(ValueId formula, const std::array<Term, 2>& indices, ir::LoopId loop, const Term& trip) {
  const ThreadMapping& mapping = patterns.mapping;
  std::map<ValueId, Term> rebuilt;
  const auto visit = [&](const auto& self, ValueId value) -> Term {
    if (const auto known = rebuilt.find(value); known != rebuilt.end()) return known->second;
    ir::Inst inst = patterns.fn[value];
    for (const uint32_t axis : {kX, kY}) {
      if (inst.op == Op::GridIndex && axis < mapping.axes && inst.immediate == mapping.dimension_of[axis]) {
        return indices[axis];
      }
    }
    if (inst.op == Op::Phi) {
      const ir::Induction induction = *ir::find_induction(patterns.fn, patterns.loops, loop, value);
      const Term start = self(self, induction.start);
      const Term moved = self(self, induction.step) * trip;
      return rebuilt.emplace(value, induction.subtracts ? start - moved : start + moved).first->second;
    }
    for (ValueId& operand : inst.operands) operand = id(self(self, operand));
    return rebuilt.emplace(value, term(code.fn.add(cursor.block, std::move(inst)))).first->second;
  };
  return visit(visit, formula);
}

void TileBuilder::align_accesses() {
  const int width = layout.axes[kX].points;
  Term misaligned = 0;
  for (ValueId access = 0; access < patterns.fn.insts.size(); ++access) {
    if (!is_access(patterns.fn[access]) || !patterns.varies(patterns.fn[access].operands[1], kX)) continue;
    const Term first = rebuild(patterns.fn[access].operands[1], {origin[kX] + lane[kX] * width, origin[kY]});
    misaligned = misaligned | first;
    // Clearing bits that are known to be clear is what tells find_vectors so.
    const ValueId index = id((first & -width) + copy[kX]);
    code.fn[access].operands[1] = index;
  }
  require((misaligned & (width - 1)) == 0);
  move_new_code_first();
}

void TileBuilder::guard_accesses() {
  for (ValueId access = 0; access < patterns.fn.insts.size(); ++access) {
    const ir::Inst& inst = patterns.fn[access];
    if (!is_access(inst)) continue;
    const bool exists = layout.edges == Edges::MoveBack || !patterns.varies(access, kX);
    if (exists && code.arrays[array_of(patterns.fn, inst)].is_constant) continue;
    for (const Test& test : owns_point_) make_only_if(code.fn, access, test);
  }
}

// Each point works out its own share, and one that is not the thread's has none.
void TileBuilder::start_reductions_afresh() {
  ir::Function& fn = code.fn;
  const auto identity = [&](size_t i) { return analyzer::identity_of(patterns.plan.reductions[i]); };
  for (ValueId value = 0; value < patterns.fn.insts.size(); ++value) {
    if (fn[value].op == Op::Accumulator) {
      fn[value].op = Op::Const;
      fn[value].immediate = identity(fn[value].immediate);
    }
    if (fn[value].op != Op::Return) continue;
    Builder before(fn, value);
    for (size_t i = 0; i < fn[value].operands.size(); ++i) {
      const Type type = patterns.plan.reductions[i].type;
      for (const Test& test : owns_point_) {
        const ValueId share = before.choose(test, fn[value].operands[i], before.constant(type, identity(i)));
        fn[value].operands[i] = share;
      }
    }
  }
}

void TileBuilder::merge_reductions(ValueId end, const std::vector<std::vector<ValueId>>& results) {
  Builder before(code.fn, end);
  for (size_t i = 0; i < results.size(); ++i) {
    const auto [op, type] = patterns.plan.reductions[i];
    ValueId total = before.add(Op::Accumulator, type, {}, static_cast<int64_t>(i));
    for (const ValueId share : results[i]) total = before.add(op, type, {total, share});
    code.fn[end].operands[i] = total;
  }
}

void TileBuilder::jam() {
  ir::Function& fn = code.fn;
  const std::array<std::vector<bool>, 2> differs = {ir::depends_on(fn, kCopyAlong + kX),
                                                    ir::depends_on(fn, kCopyAlong + kY)};
  const size_t originals = fn.insts.size();
  const auto count = [&](ValueId value, uint32_t axis) { return differs[axis][value] ? layout.axes[axis].points : 1; };
  std::vector<std::vector<ValueId>> copies(originals);  // Row by row.
  const auto copy_at = [&](ValueId value, int x, int y) {
    return copies[value][y % count(value, kY) * count(value, kX) + x % count(value, kX)];
  };

  // A phi needs the copies of later values, so all are numbered before any is given its operands.
  for (ir::Block& block : fn.blocks) {
    for (const ValueId value : std::exchange(block.insts, {})) {
      copies[value] = {value};
      while (fn[value].effect() != ir::Effect::Ends &&
             std::ssize(copies[value]) < count(value, kX) * count(value, kY)) {
        copies[value].push_back(fn.insts.size());
        fn.insts.push_back(ir::Inst(fn[value]));
      }
      block.insts.insert(block.insts.end(), copies[value].begin(), copies[value].end());
    }
  }
  for (ValueId value = 0; value < originals; ++value) {
    for (int i = 0; i < std::ssize(copies[value]); ++i) {
      const std::array<int, 2> at = {i % count(value, kX), i / count(value, kX)};
      ir::Inst& inst = fn[copies[value][i]];
      for (ValueId& operand : inst.operands) operand = copy_at(operand, at[kX], at[kY]);
      if (inst.op != Op::GridIndex || inst.immediate < kCopyAlong || inst.immediate >= kFirstSetting) continue;
      inst.op = Op::Const;
      inst.immediate = at[inst.immediate - kCopyAlong];
    }
    if (fn[value].op != Op::Return) continue;
    std::vector<std::vector<ValueId>> results;
    for (const ValueId result : fn[value].operands) {
      std::vector<ValueId>& shares = results.emplace_back();
      for (int i = 0; i < layout.points(); ++i) {
        shares.push_back(copy_at(result, i % layout.axes[kX].points, i / layout.axes[kX].points));
      }
    }
    merge_reductions(value, results);
  }
}

ThreadCode TileBuilder::finish() && {
  guard_accesses();
  start_reductions_afresh();
  ir::compact(code.fn);
  jam();
  // The second round relates what is made from values that the first found equal, such as clamped indices.
  for (int round = 0; round < 2; ++round) {
    ir::optimize(code.fn);
    relate_subscripts(patterns.plan, code.fn);
  }
  ir::optimize(code.fn);
  return std::move(code);
}

}  // namespace craton::ptx
