#include "analyzer/prove/reduction.hpp"

#include <algorithm>

#include "analyzer/kernel/kernel_plan.hpp"
#include "analyzer/prove/versions.hpp"

namespace craton::analyzer {

using ir::Op;
using ir::ValueId;

std::optional<ReductionChain> find_reduction(const LoopNest& nest, ValueId phi) {
  ReductionChain chain = {phi, Op::Add, std::vector<bool>(nest.users.size()), {}};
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
    const bool adds =
        (inst.op == Op::Sub && is_member(inst.operands[0])) || (inst.op == Op::Fma && is_member(inst.operands[2]));
    const Op op = adds ? Op::Add : inst.op;
    const bool multiplies = op == Op::Mul && ir::is_integer(inst.type);
    if (!(is_reducing(op) || multiplies) || std::ranges::count_if(inst.operands, is_member) != 1 ||
        (!chain.updates.empty() && op != chain.op)) {
      return std::nullopt;
    }
    chain.op = op;
    chain.updates.push_back(value);
  }
  if (chain.updates.empty() || !is_member(nest.next_value(phi))) return std::nullopt;
  return chain;
}

std::optional<ReductionChain> find_flag(const LoopNest& nest, ValueId phi) {
  const Versions versions(nest, phi);
  const ir::Type type = nest.fn[phi].type;
  if (!ir::is_integer(type) || !versions.readers.empty() || !versions.contains(nest.next_value(phi)))
    return std::nullopt;
  ReductionChain chain = {phi, Op::Max, versions.members, {}, true};
  std::optional<ir::Bits> assigned;
  for (const ValueId version : std::span(versions.values).subspan(1)) {
    for (const ValueId arm : arms_of(nest.fn[version])) {
      if (versions.contains(arm)) continue;
      const std::optional<ir::Bits> bits = nest.fn.constant(arm);
      if (!bits || bits != assigned.value_or(*bits) || bits == identity_of({Op::Max, type})) return std::nullopt;
      assigned = bits;
      chain.updates.push_back(version);
    }
  }
  return chain;
}

}  // namespace craton::analyzer
