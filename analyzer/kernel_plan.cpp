#include "analyzer/kernel_plan.hpp"

#include <fmt/core.h>

#include "analyzer/host_plan.hpp"
#include "ir/printer.hpp"

namespace craton::analyzer {

ir::Bits identity_of(const Reduction& reduction) {
  const bool is_int = reduction.type == ir::Type::Int;
  if (reduction.op == ir::Op::Min) return is_int ? INT32_MAX : INT64_MAX;
  if (reduction.op == ir::Op::Max) return is_int ? INT32_MIN : INT64_MIN;
  return reduction.op == ir::Op::And ? -1 : 0;
}

std::string print(const KernelPlan& plan) {
  std::string text = fmt::format("grid {}-D, contiguous in {}{}{}\n", plan.dimensions, plan.contiguous_dimension,
                                 plan.may_fault ? ", may fault" : "", plan.may_alias ? ", may alias" : "");
  for (const ArrayArgument& array : plan.arrays) {
    text += fmt::format("array {}[] {}:{}{}{}\n", classfile::keyword(array.element), array.name,
                        array.read ? " read" : "", array.written ? " written" : "", array.masked ? " masked" : "");
  }
  for (const auto [op, type] : plan.reductions)
    text += fmt::format("reduction {} {}\n", ir::name_of(type), info(op).text);
  for (const Guard& guard : plan.host->guards) text += fmt::format("unless {}\n", guard.text);
  return text + ir::print(plan.body);
}

}  // namespace craton::analyzer
