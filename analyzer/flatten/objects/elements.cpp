// Elements of primitive arrays at subscripts that the loop does not change, such as `extent[0]` and `total[k]`. Where
// it helps the proof, they become scalars, as the fields of one object are.

#include <algorithm>

#include "analyzer/flatten/objects/members.hpp"
#include "loops/strides.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Op;
using ir::ValueId;

// Each round finds the elements whose subscripts come from those of the round before.
constexpr int kMostRounds = 2;
// Of one array that is written.
constexpr size_t kMostCarriedElements = 16;

// The values that a bounds check or a comparison needs, if it needs no load but the `candidates`. With those on the
// host, the host can decide it.
std::vector<bool> find_deciding_values(const ir::Function& fn, const std::set<ValueId>& candidates) {
  const std::vector<bool> is_data =
      ir::reached_from(fn, [&](ValueId value) { return fn[value].op == Op::Load && !candidates.contains(value); });
  std::vector<ValueId> work;
  for (ValueId value = 0; value < fn.insts.size(); ++value) {
    const bool decides = fn[value].op == Op::CheckBounds || fn[value].op == Op::Compare;
    if (decides && fn[value].block != ir::kNoBlock && !is_data[value]) work.push_back(value);
  }
  std::vector<bool> is_deciding(fn.insts.size());
  while (!work.empty()) {
    const ValueId value = work.back();
    work.pop_back();
    if (is_deciding[value]) continue;
    is_deciding[value] = true;
    work.insert(work.end(), fn[value].operands.begin(), fn[value].operands.end());
  }
  return is_deciding;
}

}  // namespace

std::optional<InputId> Members::scalar_element(const Referent& array, ValueId index, ir::Element element, bool writes) {
  if (array.number != ir::kNoValue) return std::nullopt;
  ElementUses& uses = element_uses_[array.id];
  uses.is_written |= writes;
  uses.varies |= !code_.is_host(index);
  if (!code_.is_host(index)) return std::nullopt;
  uses.subscripts.insert(index);
  if (!scalar_elements_.contains({array.id, index})) return std::nullopt;
  const InputId id = use({.kind = Input::Kind::Element, .path = array.id, .slot = index, .element = element},
                         name_of_element(heap_plan.paths[array.id].name, spell(index)));
  heap_plan.inputs[id].subscript = heap_plan.inputs[id].subscript_code.import(code_.fn, index);
  return id;
}

// The elements of an array that is written are all scalars, or none is. That may take back an earlier choice.
void Members::choose_scalar_elements() {
  std::set<ValueId> candidates;
  for (const auto& [path, uses] : element_uses_) {
    if (uses.is_written) continue;
    candidates.insert(uses.integer_loads.begin(), uses.integer_loads.end());
  }
  std::set<std::pair<PathId, ValueId>> chosen = scalar_elements_;
  const bool may_add = element_rounds_ < kMostRounds;
  const std::vector<bool> is_deciding =
      candidates.empty() ? std::vector<bool>() : find_deciding_values(code_.fn, candidates);
  for (const auto& [path, uses] : element_uses_) {
    if (!uses.is_written) {
      for (const ValueId load : uses.integer_loads) {
        if (may_add && is_deciding[load]) chosen.emplace(path, code_.fn[load].operands[1]);
      }
      continue;
    }
    const auto is_of_path = [&](const auto& each) { return each.first == path; };
    if (uses.varies || uses.subscripts.size() > kMostCarriedElements) {
      std::erase_if(chosen, is_of_path);
    } else if (may_add || std::ranges::any_of(chosen, is_of_path)) {
      for (const ValueId subscript : uses.subscripts) chosen.emplace(path, subscript);
    }
  }
  if (chosen == scalar_elements_) return;
  scalar_elements_ = std::move(chosen);
  ++element_rounds_;
  code_.retry();
}

}  // namespace craton::analyzer::flat
