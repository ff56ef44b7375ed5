#include "analyzer/prove/indirect.hpp"

#include <algorithm>

#include "analyzer/prove/reduction.hpp"
#include "loops/strides.hpp"

namespace craton::analyzer {
namespace {

using ir::Op;
using ir::ValueId;

// A subscript with no more values than this repeats in any loop that is worth a launch.
constexpr ir::Bits kFewValues = 1024;

std::vector<ValueId> accesses_to(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops, ValueId array, Op op) {
  std::vector<ValueId> accesses;
  for (const MemoryOp& each : memory_ops) {
    if (nest.fn[each.inst].op == op && nest.fn[each.inst].operands[0] == array) accesses.push_back(each.inst);
  }
  return accesses;
}

bool is_counter(const std::pair<const Variable, Polynomial>& term) {
  return term.first.kind == Variable::Kind::Counter;
}

// Whether loops alone pick the element. If the root is not parallel then, one inside it is the better nest.
bool is_swept(const LoopNest& nest, ValueId index) {
  const Form& form = nest.forms[index];
  return !form.terms.empty() && std::ranges::all_of(form.terms, [&](const auto& term) {
    if (is_counter(term)) return true;
    const ir::LoopId loop = nest.loops.innermost(nest.fn[term.first.id].block);
    return loop != ir::kNoLoop && ir::find_induction(nest.fn, nest.loops, loop, term.first.id).has_value();
  });
}

// Such as `i / 2`, `x & 63` and a byte from an array.
bool is_coarse(const LoopNest& nest, ValueId value) {
  const ir::Inst& inst = nest.fn[value];
  if (inst.op == Op::Load || inst.op == Op::Narrow) return classfile::size_of(inst.element()) == 1;
  if (inst.op == Op::Div || inst.op == Op::Shr || inst.op == Op::Ushr) {
    return std::ranges::all_of(nest.forms[inst.operands[0]].terms, is_counter);
  }
  if (inst.op != Op::And && inst.op != Op::Rem) return false;
  const ir::Bits most = nest.fn.constant(inst.operands[1]).value_or(-1);
  return most >= 0 && most <= kFewValues;
}

std::optional<Histogram::Update> as_arithmetic_update(const LoopNest& nest, ValueId load, ValueId store) {
  const ValueId stored = nest.fn[store].operands[2];
  const ir::Inst& update = nest.fn[stored];
  if (nest.users[load][0] != stored || nest.users[stored].size() != 1) return std::nullopt;
  if (!is_reducing(update.op) && (update.op != Op::Sub || update.operands[0] != load)) return std::nullopt;
  return Histogram::Update{update.op, store, update.operands[update.operands[0] == load ? 1 : 0]};
}

// The comparison of the share with the element decides on the store, and on nothing else.
std::optional<Histogram::Update> as_conditional_update(const LoopNest& nest, ValueId load, ValueId store) {
  const ir::Function& fn = nest.fn;
  const ValueId share = fn[store].operands[2];
  const ValueId compare = nest.users[load][0];
  const ir::Block& arm = fn.blocks[fn[store].block];
  if (fn[compare].op != Op::Compare || fn[compare].condition() < ir::Condition::Lt ||
      !std::ranges::is_permutation(fn[compare].operands, std::array{load, share}) || arm.insts.size() != 2 ||
      arm.predecessors.size() != 1 || arm.successors.size() != 1) {
    return std::nullopt;
  }
  const ir::Block& fork = fn.blocks[arm.predecessors[0]];
  if (nest.users[compare] != std::vector{fork.insts.back()}) return std::nullopt;
  const bool stores_if_true = fork.successors[0] == fn[store].block;
  const ir::BlockId bypass = fork.successors[stores_if_true ? 1 : 0];
  const auto differs = [&](ValueId phi) { return fn.incoming(phi, bypass) != fn.incoming(phi, fn[store].block); };
  if (fn.blocks[bypass].insts.size() != 1 || fn.blocks[bypass].successors != arm.successors ||
      std::ranges::any_of(fn.phis(arm.successors[0]), differs)) {
    return std::nullopt;
  }
  const bool share_is_left = fn[compare].operands[0] == share;
  const bool lowers = (ir::ascends(fn[compare].condition()) == share_is_left) == stores_if_true;
  return Histogram::Update{lowers ? Op::Min : Op::Max, store, share, fork.insts.back()};
}

}  // namespace

std::optional<Histogram> find_histogram(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops, ValueId array) {
  const ir::Function& fn = nest.fn;
  const std::vector<ValueId> loads = accesses_to(nest, memory_ops, array, Op::Load);
  const std::vector<ValueId> stores = accesses_to(nest, memory_ops, array, Op::Store);
  if (loads.size() != stores.size()) return std::nullopt;
  Histogram histogram = {array, Op::Add, {}};
  // Values are in reverse postorder, so no other store comes between a load and its own.
  for (size_t i = 0; i < stores.size(); ++i) {
    const ValueId load = loads[i];
    const ir::Inst& store = fn[stores[i]];
    if ((store.element() != ir::Element::Int && store.element() != ir::Element::Long) ||
        (i > 0 && load < stores[i - 1]) || fn[load].operands[1] != store.operands[1] ||
        nest.loops.innermost(fn[load].block) != nest.loops.innermost(store.block) || nest.users[load].size() != 1 ||
        is_swept(nest, store.operands[1])) {
      return std::nullopt;
    }
    std::optional<Histogram::Update> update = as_arithmetic_update(nest, load, stores[i]);
    if (!update) update = as_conditional_update(nest, load, stores[i]);
    if (!update) return std::nullopt;
    const Op op = update->op == Op::Sub ? Op::Add : update->op;
    if (i > 0 && op != histogram.op) return std::nullopt;
    histogram.op = op;
    histogram.updates.push_back(*update);
  }
  return histogram;
}

bool can_scatter(const LoopNest& nest, const std::vector<MemoryOp>& memory_ops, ValueId array) {
  const ir::Function& fn = nest.fn;
  const std::vector<ValueId> stores = accesses_to(nest, memory_ops, array, Op::Store);
  const std::vector<bool> varies = ir::reached_from(
      fn, [&](ValueId value) { return fn[value].op == Op::Phi && fn[value].block == nest.loops[kRoot].header; });
  const auto may_differ = [&](ValueId store) {
    const ValueId index = fn[store].operands[1];
    return varies[index] && !is_swept(nest, index) &&
           std::ranges::any_of(nest.forms[index].terms, [&](const auto& term) {
             return !is_counter(term) && varies[term.first.id] && !is_coarse(nest, term.first.id);
           });
  };
  // A point may read only what it goes on to write. Should another write it too, it may see any value, which must not
  // keep a loop from ending.
  const auto is_counted = [&](ValueId load) {
    return std::ranges::none_of(nest.limits,
                                [](const LoopLimit& each) { return each.kind != LoopLimit::Kind::Fixed; }) &&
           std::ranges::any_of(stores, [&](ValueId store) {
             return fn[store].block == fn[load].block && fn[store].operands[1] == fn[load].operands[1];
           });
  };
  return std::ranges::all_of(stores, may_differ) &&
         std::ranges::all_of(accesses_to(nest, memory_ops, array, Op::Load), is_counted);
}

}  // namespace craton::analyzer
