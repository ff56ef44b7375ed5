#include "analyzer/kernel/merge.hpp"

namespace craton::analyzer {

std::vector<ir::Bits> merge_records(const KernelPlan& plan, std::span<const ir::Bits> records) {
  const auto constant = [](int32_t value) -> ir::Bits { return value; };
  const auto apply = [](const ir::Operation& operation, std::initializer_list<ir::Bits> operands) {
    return ir::evaluate(operation, operands);
  };
  std::vector<ir::Bits> total;
  std::vector<ir::Bits> next(plan.reductions.size());
  for (size_t at = 0; at < records.size(); at += next.size()) {
    for (size_t i = 0; i < next.size(); ++i) next[i] = ir::truncated(plan.reductions[i].type, records[at + i]);
    total = at == 0 ? next : merge_partials(plan, total, next, constant, apply);
  }
  return total;
}

}  // namespace craton::analyzer
