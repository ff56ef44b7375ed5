#include "loops/strides.hpp"

#include <utility>

namespace craton::ir {

std::vector<bool> reached_from(const Function& fn, const std::function<bool(ValueId)>& is_source) {
  std::vector<bool> reached(fn.insts.size());
  for (ValueId value = 0; value < reached.size(); ++value) reached[value] = is_source(value);
  const auto is_reached = [&](ValueId value) { return value != kNoValue && reached[value]; };
  for (bool changed = true; std::exchange(changed, false);) {
    for (ValueId value = 0; value < reached.size(); ++value) {
      if (reached[value] || std::ranges::none_of(fn[value].operands, is_reached)) continue;
      reached[value] = changed = true;
    }
  }
  return reached;
}

std::vector<bool> depends_on(const Function& fn, std::optional<uint32_t> dimension) {
  return reached_from(fn,
                      [&](ValueId value) { return fn[value].op == Op::GridIndex && fn[value].immediate == dimension; });
}

Form invariant_form(const Function& fn, ValueId value) {
  const std::optional<Bits> constant = fn.constant(value);
  return {constant ? Polynomial(static_cast<uint32_t>(*constant)) : Polynomial::of_value(value)};
}

Recurrences::Recurrences(const Function& fn, const Loops& loops, LoopId loop)
    : counter_(Variable::counter(loop)), forms_(fn.insts.size()) {
  // An induction needs the form of its step, which may be the operand of a much later instruction.
  for (const BlockId block : loops[loop].blocks) {
    for (const ValueId value : fn.blocks[block].insts) {
      for (const ValueId operand : fn[value].operands) {
        if (operand == kNoValue || !is_integer(fn[operand].type) || loops.contains(loop, fn[operand].block)) continue;
        forms_[operand] = invariant_form(fn, operand);
      }
    }
  }
  for (const BlockId block : loops[loop].blocks) {
    for (const ValueId value : fn.blocks[block].insts) {
      if (!is_integer(fn[value].type)) continue;
      std::optional<Form> induction = induction_form(fn, loops, loop, value, forms_);
      forms_[value] = induction ? *std::move(induction) : expand(fn, value, false, forms_);
    }
  }
}

std::optional<Recurrence> Recurrences::of(ValueId value) const {
  const Form& form = forms_[value];
  if (form.terms.size() != form.terms.count(counter_)) return std::nullopt;
  return Recurrence{form.base, form.coefficient(counter_)};
}

}  // namespace craton::ir
