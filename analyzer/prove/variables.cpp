#include "analyzer/prove/variables.hpp"

#include <algorithm>

#include "loops/strides.hpp"

namespace craton::analyzer {
namespace {

using ir::ValueId;

// A choice between two variables is a version of both, and hands the value of one to the other.
std::optional<ValueId> find_entangled(const LoopNest& nest, const std::vector<ValueId>& phis) {
  std::vector<bool> claimed(nest.users.size());
  for (const ValueId phi : phis) {
    for (const ValueId version : Versions(nest, phi, true).values) {
      if (claimed[version]) return phi;
      claimed[version] = true;
    }
  }
  return std::nullopt;
}

}  // namespace

Variables find_inductions(const LoopNest& nest) {
  Variables variables;
  const std::vector<ValueId>& state = nest.fn[nest.state()].operands;
  for (uint32_t slot = 0; slot < state.size(); ++slot) {
    const ValueId phi = state[slot];
    if (phi == ir::kNoValue || !nest.contains(kRoot, phi)) continue;
    variables.slots[phi] = slot;
    const std::optional<ir::Induction> induction = ir::find_induction(nest.fn, nest.loops, kRoot, phi);
    if (induction && nest.host.contains(induction->step)) variables.inductions.push_back(*induction);
  }
  return variables;
}

Result<Variables, Carried> classify_variables(const LoopNest& nest) {
  Variables variables = find_inductions(nest);
  std::vector<ValueId> left;
  std::ranges::copy_if(nest.fn[nest.state()].operands, std::back_inserter(left), [&](ValueId phi) {
    return variables.slots.contains(phi) && std::ranges::count(variables.inductions, phi, &ir::Induction::phi) == 0;
  });
  const auto carried = [&](ValueId phi) { return Carried{phi, variables.slots[phi]}; };
  if (const std::optional<ValueId> phi = find_entangled(nest, left)) return carried(*phi);

  // Extremes come first, since their companions look like last values.
  for (const ValueId phi : std::vector(left)) {
    std::optional<SelectionChain> chain = find_extreme(nest, phi);
    if (!chain) continue;
    for (const ValueId member : chain->phis) {
      if (std::erase(left, member) == 0) return carried(member);
    }
    variables.selections.push_back(*std::move(chain));
  }
  // The host can compute any other value for any iteration.
  const std::vector<bool> is_unknown = ir::reached_from(nest.fn, [&](ValueId value) {
    return nest.fn[value].effect() != ir::Effect::Pure &&
           std::ranges::count(variables.inductions, value, &ir::Induction::phi) == 0;
  });
  for (const ValueId phi : left) {
    std::optional<SelectionChain> last = find_last_value(nest, phi);
    std::optional<ReductionChain> reduction = last ? find_flag(nest, phi) : find_reduction(nest, phi);
    if (last && !is_unknown[nest.next_value(phi)]) {
      variables.derived.push_back(phi);
    } else if (reduction) {
      variables.reductions.push_back(*std::move(reduction));
    } else if (last) {
      variables.selections.push_back(*std::move(last));
    } else {
      return carried(phi);
    }
  }
  return variables;
}

}  // namespace craton::analyzer
