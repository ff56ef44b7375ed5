#include "analyzer/reduction.hpp"

#include <algorithm>

namespace craton::analyzer {

using ir::Op;
using ir::ValueId;

std::optional<ReductionChain> find_reduction(const LoopNest& nest, ValueId phi) {
  ReductionChain chain = {phi, Op::Phi, std::vector<bool>(nest.users.size()), {}};
  std::vector<ValueId> values = {phi};
  chain.members[phi] = true;
  for (size_t i = 0; i < values.size(); ++i) {
    for (const ValueId user : nest.users[values[i]]) {
      if (nest.fn[user].op == Op::State || chain.members[user]) continue;
      chain.members[user] = true;
      values.push_back(user);
    }
  }

  const auto is_member = [&](ValueId value) -> bool { return chain.members[value]; };
  for (const ValueId value : values) {
    const ir::Inst& inst = nest.fn[value];
    if (value == phi) continue;
    if (inst.op == Op::Phi || inst.op == Op::Select) {
      if (!std::all_of(inst.operands.begin() + (inst.op == Op::Select), inst.operands.end(), is_member))
        return std::nullopt;
      continue;
    }
    const Op op = inst.op == Op::Sub && is_member(inst.operands[0]) ? Op::Add : inst.op;
    const bool folds =
        op == Op::Add || op == Op::Min || op == Op::Max || op == Op::And || op == Op::Or || op == Op::Xor;
    if (!folds || std::ranges::count_if(inst.operands, is_member) != 1 || (!chain.updates.empty() && op != chain.op)) {
      return std::nullopt;
    }
    chain.op = op;
    chain.updates.push_back(value);
  }
  if (chain.updates.empty() || !is_member(nest.fn.incoming(phi, nest.loops[kRoot].latches[0]))) return std::nullopt;
  return chain;
}

}  // namespace craton::analyzer
