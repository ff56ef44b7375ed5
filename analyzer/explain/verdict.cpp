#include "analyzer/explain/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzer/explain/source.hpp"

namespace craton::analyzer {

std::string_view name_of(Reason reason) {
  constexpr std::string_view kNames[] = {
#define X(name) #name,
      CRATON_REJECTION_REASONS(X)
#undef X
  };
  return kNames[static_cast<size_t>(reason)];
}

std::string describe(const Nest& nest) {
  const KernelPlan& plan = nest.plans[0];
  const std::string subject = nest.where == kTheStream ? "stream" : "loop at " + nest.where;
  const uint32_t dimensions = std::ranges::max_element(kernels_of(plan), {}, &KernelPlan::dimensions)->dimensions;
  std::string text = fmt::format("{}, {}-D grid", subject, dimensions);
  const auto list = [&](std::string_view verb, std::vector<std::string_view> names) {
    // The columns of one table share its name.
    std::set<std::string_view> seen;
    if (verb != "reduces") std::erase_if(names, [&](std::string_view name) { return !seen.insert(name).second; });
    if (!names.empty()) text += fmt::format(", {} [{}]", verb, fmt::join(names, ", "));
  };
  std::vector<std::string_view> read;
  std::vector<std::string_view> written;
  std::vector<std::string_view> binned;
  std::vector<std::string_view> scattered;
  std::vector<std::string_view> reduced;
  for (const ArrayArgument& array : plan.arrays) {
    if (array.read && !array.fold) read.emplace_back(array.name);
    if (array.written) (array.fold ? binned : array.scattered ? scattered : written).emplace_back(array.name);
  }
  reduced.reserve(plan.reductions.size());
  for (const Reduction& reduction : plan.reductions) {
    if (!reduction.op) continue;
    const ir::Op op = *reduction.op;
    reduced.push_back(op == ir::Op::Add ? "sum" : op == ir::Op::Mul ? "product" : info(op).text);
  }
  if (!scattered.empty()) reduced.pop_back();
  for (const Selection& selection : plan.selections) {
    reduced.emplace_back(!selection.condition ? "last" : ir::ascends(*selection.condition) ? "arg-min" : "arg-max");
  }
  list("reads", read);
  list("writes", written);
  list("bins", binned);
  list("scatters", scattered);
  list("reduces", reduced);
  std::vector<std::string_view> packed;
  for (const KernelPlan& kernel : kernels_of(plan)) {
    for (const ArrayArgument& array : kernel.arrays) {
      if (array.is_packed) packed.emplace_back(array.name);
    }
  }
  list("packs", packed);
  if (!plan.transformations.empty()) text += ", " + plan.transformations;
  if (plan.may_leave) text += ", may leave early";
  if (!plan.hint_note.empty()) text += ", " + plan.hint_note;
  return nest.limits.empty() ? text : text + ", " + nest.limits;
}

std::string describe(const Verdict& verdict) {
  if (const auto* rejected = std::get_if<Rejected>(&verdict)) {
    return fmt::format("Rejected({}) {}, {}; {}", name_of(rejected->reason), rejected->where, rejected->cause,
                       rejected->fix);
  }
  std::vector<std::string> nests;
  for (const Nest& nest : std::get<Eligible>(verdict).nests) {
    if (!nest.enclosed) nests.push_back(describe(nest));
  }
  return fmt::format("Eligible({})", fmt::join(nests, "; "));
}

}  // namespace craton::analyzer
