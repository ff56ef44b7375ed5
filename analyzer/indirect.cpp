#include "analyzer/indirect.hpp"

#include <algorithm>

#include "analyzer/reduction.hpp"

namespace craton::analyzer {
namespace {

using ir::Op;
using ir::ValueId;

// A subscript with no more values than this repeats in any loop that is worth a launch.
constexpr ir::Bits kFewValues = 1024;

std::vector<ValueId> accesses_to(const LoopNest& nest, const std::vector<Touch>& touches, ValueId array, Op op) {
  std::vector<ValueId> accesses;
  for (const Touch& touch : touches) {
    if (nest.fn[touch.inst].op == op && nest.fn[touch.inst].operands[0] == array) accesses.push_back(touch.inst);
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

std::vector<bool> varying_with_root(const LoopNest& nest) {
  std::vector<bool> varies(nest.users.size());
  for (std::vector<ValueId> pending = nest.fn.phis(nest.loops[kRoot].header); !pending.empty();) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (varies[value]) continue;
    varies[value] = true;
    pending.insert(pending.end(), nest.users[value].begin(), nest.users[value].end());
  }
  return varies;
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

}  // namespace

std::optional<Histogram> find_histogram(const LoopNest& nest, const std::vector<Touch>& touches, ValueId array) {
  const ir::Function& fn = nest.fn;
  const std::vector<ValueId> loads = accesses_to(nest, touches, array, Op::Load);
  const std::vector<ValueId> stores = accesses_to(nest, touches, array, Op::Store);
  if (loads.size() != stores.size()) return std::nullopt;
  Histogram histogram = {array, Op::Add, {}};
  // Values are in reverse postorder, so no other store comes between a load and its own.
  for (size_t i = 0; i < stores.size(); ++i) {
    const ValueId load = loads[i];
    const ir::Inst& store = fn[stores[i]];
    const ir::Inst& update = fn[store.operands[2]];
    if ((store.element() != ir::Element::Int && store.element() != ir::Element::Long) ||
        (i > 0 && load < stores[i - 1]) || fn[load].operands[1] != store.operands[1] ||
        nest.loops.innermost(fn[load].block) != nest.loops.innermost(store.block) ||
        nest.users[load] != std::vector{store.operands[2]} || nest.users[store.operands[2]] != std::vector{stores[i]} ||
        is_swept(nest, store.operands[1])) {
      return std::nullopt;
    }
    const bool subtracts = update.op == Op::Sub && update.operands[0] == load;
    const Op op = subtracts ? Op::Add : update.op;
    if (!is_reducing(op) || (i > 0 && op != histogram.op)) return std::nullopt;
    histogram.op = op;
    histogram.updates.push_back({stores[i], update.operands[update.operands[0] == load ? 1 : 0], subtracts});
  }
  return histogram;
}

bool can_scatter(const LoopNest& nest, const std::vector<Touch>& touches, ValueId array) {
  const ir::Function& fn = nest.fn;
  const std::vector<ValueId> stores = accesses_to(nest, touches, array, Op::Store);
  const std::vector<bool> varies = varying_with_root(nest);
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
         std::ranges::all_of(accesses_to(nest, touches, array, Op::Load), is_counted);
}

}  // namespace craton::analyzer
