#include "analyzer/flatten/flatten.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/flatten/translator.hpp"
#include "analyzer/plan/planner.hpp"
#include "analyzer/plan/specialization.hpp"
#include "analyzer/prove/loop_nest.hpp"
#include "analyzer/restructure/restructure.hpp"
#include "ir/passes/pipeline.hpp"

namespace craton::analyzer {
namespace {

std::string describe_limits(const flat::Translator& translator) {
  std::vector<std::string> notes;
  std::set<std::string_view> places;
  for (const Rejected& obstacle : translator.obstacles()) {
    if (obstacle.reason == Reason::Throw || !places.insert(obstacle.where).second) continue;
    notes.push_back(fmt::format("the CPU takes an iteration if {} at {}", obstacle.cause, obstacle.where));
  }
  for (const std::string& call : translator.unknown_calls()) notes.push_back("if " + call + " can be inlined");
  return fmt::format("{}", fmt::join(notes, ", "));
}

// A loop seems to do nothing once all its work has been left to the CPU.
Rejected deepest_cause(const Rejected& rejection, const flat::Translator& translator) {
  const std::vector<Rejected>& obstacles = translator.obstacles();
  const auto found = std::ranges::find_if(obstacles, [](const Rejected& each) { return each.reason != Reason::Throw; });
  return rejection.cause == kHasNoResult && found != obstacles.end() ? *found : rejection;
}

std::vector<InputId> scratch_inputs(const HeapPlan& heap_plan) {
  std::vector<InputId> inputs;
  for (InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    if (heap_plan.inputs[id].kind == Input::Kind::Scratch && !heap_plan.inputs[id].is_kept) inputs.push_back(id);
  }
  return inputs;
}

std::vector<TableSlot> table_slots(const HeapPlan& heap_plan) {
  std::vector<TableSlot> slots;
  for (InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    const Input& input = heap_plan.inputs[id];
    if (input.kind == Input::Kind::Pitch) slots.push_back({input.slot, id, heap_plan.inputs[input.slot].is_transposed});
    if (input.kind == Input::Kind::Field && heap_plan.paths[input.path].is_table) slots.push_back({id, {}, false});
  }
  return slots;
}

// Where each point walks along a row of its own, neighbours read neighbouring elements only in a transposed copy.
std::vector<InputId> rows_to_transpose(const KernelPlan& plan, const HeapPlan& heap_plan) {
  std::map<InputId, double> gains;
  for (const KernelPlan& kernel : kernels_of(plan)) {
    for (const ArrayArgument& array : kernel.arrays) gains[array.slot] += array.gain_of_transposing;
  }
  std::vector<InputId> rows;
  for (const auto& [input, gain] : gains) {
    if (gain > 0 && !heap_plan.inputs[input].is_written) rows.push_back(input);
  }
  return rows;
}

Result<Nest, Rejected> plan(flat::Translator& translator, Source source, Nest nest, Hints hints) {
  hints.automatic = true;
  try {
    ir::Function fn = translator.flatten();
    ir::after_step("flatten", fn);
    optimize_loop(fn);
    source.slot_names = translator.members().names;
    source.inlinings = translator.inlinings();
    const std::vector<InputId> scratch = scratch_inputs(translator.members().heap_plan);
    source.scratch_slots = scratch;
    const std::vector<TableSlot> tables = table_slots(translator.members().heap_plan);
    source.table_slots = tables;
    Result<std::vector<KernelPlan>, Rejected> plans = plan_nest(source, std::move(fn), nest.header_bci, hints);
    if (!plans) return deepest_cause(plans.error(), translator);
    nest.plans = *std::move(plans);
    nest.limits = describe_limits(translator);
    return nest;
  } catch (const flat::CannotFlatten& failure) {
    return failure.rejection;
  }
}

}  // namespace

FlatNest flatten(World& world, Inspector* inspector, const Method& method, const ir::Body& body, ir::LoopId loop,
                 const Hints& hints) {
  const Source source = {.owner = *world.file_of(method.holder), .method = *method.info, .world = &world};
  const ir::CurrentMethod current(flat::name_of(world, method));
  const Nest located = locate_nest(source, body.fn, body.loops[loop]);
  flat::Translator translator(world, inspector, method, body, loop);
  Result<Nest, Rejected> nest = plan(translator, source, located, hints);

  const std::vector<InputId> rows =
      nest ? rows_to_transpose(nest->plans[0], translator.members().heap_plan) : std::vector<InputId>{};
  if (!rows.empty()) {
    for (const InputId input : rows) translator.members().transpose(input);
    nest = plan(translator, source, located, hints);
  }
  if (nest) mark_named_values(source, body, loop, &translator.members().heap_plan, nest->plans);
  return {std::move(translator.members().heap_plan), std::move(nest)};
}

}  // namespace craton::analyzer
