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
#include "analyzer/restructure/time_loop.hpp"
#include "ir/passes/pipeline.hpp"
#include "loops/unrolling.hpp"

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
std::optional<Rejected> deepest_obstacle(const flat::Translator& translator) {
  const std::vector<Rejected>& obstacles = translator.obstacles();
  const auto found = std::ranges::find_if(obstacles, [](const Rejected& each) { return each.reason != Reason::Throw; });
  return found != obstacles.end() ? std::optional(*found) : std::nullopt;
}

std::vector<InputId> scratch_inputs(const HeapPlan& heap_plan) {
  std::vector<InputId> inputs;
  for (InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    if (heap_plan.inputs[id].kind == Input::Kind::Scratch && !heap_plan.inputs[id].is_kept) inputs.push_back(id);
  }
  return inputs;
}

std::vector<InputId> column_inputs(const HeapPlan& heap_plan) {
  std::vector<InputId> inputs;
  for (InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    const Input& input = heap_plan.inputs[id];
    const bool is_in_heap = input.kind == Input::Kind::Array || input.kind == Input::Kind::Memory;
    const bool is_copied = !is_in_heap || heap_plan.paths[input.path].is_table;
    if (is_copied || heap_plan.paths[input.path].expects.range.maps_file) inputs.push_back(id);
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
std::vector<std::string> rows_to_transpose(const KernelPlan& plan, const HeapPlan& heap_plan) {
  std::map<InputId, double> gains;
  for (const KernelPlan& kernel : kernels_of(plan)) {
    for (const ArrayArgument& array : kernel.arrays) gains[array.slot] += array.gain_of_transposing;
  }
  std::vector<std::string> rows;
  for (const auto& [id, gain] : gains) {
    if (gain <= 0 || heap_plan.inputs[id].is_written) continue;
    rows.push_back(heap_plan.paths[heap_plan.inputs[id].path].name);
  }
  return rows;
}

// Says whether there were any.
bool transpose(flat::Members& members, const std::vector<std::string>& names) {
  bool has_any = false;
  for (const TableSlot& table : table_slots(members.heap_plan)) {
    const Input& input = members.heap_plan.inputs[table.slot];
    if (!table.pitch || input.is_written || std::ranges::count(names, members.heap_plan.paths[input.path].name) == 0)
      continue;
    members.transpose(table.slot);
    has_any = true;
  }
  return has_any;
}

void note_own_lanes(KernelPlan& plan) {
  plan.has_own_lanes = true;
  if (plan.in_place != nullptr) note_own_lanes(*plan.in_place);
  std::ranges::for_each(plan.stages, note_own_lanes);
}

// The loop of an unrolled function that was `loop`.
ir::LoopId find_unrolled(const ir::Body& unrolled, const ir::Body& body, ir::LoopId loop) {
  const auto place_of = [](const ir::Body& within, const ir::Loop& each) {
    const ir::ValueId state = find_state(within.fn, each.header);
    return state != ir::kNoValue ? std::optional(within.fn[state].position) : std::nullopt;
  };
  const std::vector<ir::Loop>& loops = unrolled.loops.all();
  const std::optional<ir::Position> wanted = place_of(body, body.loops[loop]);
  return std::ranges::find(loops, wanted, [&](const ir::Loop& each) { return place_of(unrolled, each); }) -
         loops.begin();
}

}  // namespace

FlatDraft::FlatDraft(World& world, Inspector* inspector, const Method& method, const ir::Body& body, ir::LoopId loop,
                     const Hints& hints, const std::vector<std::string>& transposed_rows)
    : source_{world.source_of(method), *method.info},
      title_(flat::name_of(world, method)),
      body_(body),
      loop_(loop),
      hints_(hints),
      nest_(locate_nest(source_, body.fn, body.loops[loop])),
      may_transpose_(transposed_rows.empty()),
      period_(body.loops.irreducible() ? 1 : ir::period_of_references(body.fn, body.loops[loop]).value_or(1)) {
  hints_.automatic = true;
  const ir::CurrentMethod current(title_);
  std::optional<ir::Body> unrolled;
  if (period_ > 1) unrolled.emplace(ir::unroll_to_period(body.fn, body.loops[loop], period_));
  flat::Translator translator(world, inspector, method, unrolled ? *unrolled : body,
                              unrolled ? find_unrolled(*unrolled, body, loop) : loop);
  try {
    ir::Function fn = translator.flatten();
    fn_ = transpose(translator.members(), transposed_rows) ? translator.flatten() : std::move(fn);
    rejection_ = deepest_obstacle(translator);
    nest_.limits = describe_limits(translator);
  } catch (const flat::CannotFlatten& failure) {
    rejection_ = failure.rejection;
  }
  heap_plan_ = std::move(translator.members().heap_plan);
  heap_plan_.callees = translator.callees();
  names_ = std::move(translator.members().names);
  inlinings_.assign(translator.inlinings().begin(), translator.inlinings().end());
}

Result<std::vector<KernelPlan>, Rejected> FlatDraft::make_plans(const Source& source) {
  ir::after_step("flatten", *fn_);
  optimize_loop(*fn_);
  if (period_ == 1) return plan_nest(source, *std::move(fn_), nest_.header_bci, hints_);
  std::optional<KernelPlan> plan = plan_time_loop(source, LoopNest(*std::move(fn_)), nest_.header_bci);
  if (!plan) {
    return source.reject(Reason::Dependence, nest_.header_bci,
                         "its arrays change places from one iteration to the next",
                         "nothing, if the loops within it are eligible");
  }
  plan->iterations_per_trip = period_;
  return std::vector{*std::move(plan)};
}

FlatNest FlatDraft::plan(ir::World& world) && {
  if (!fn_) return {std::move(heap_plan_), *std::move(rejection_)};
  const ir::CurrentMethod current(title_);
  const std::vector<InputId> scratch = scratch_inputs(heap_plan_);
  const std::vector<TableSlot> tables = table_slots(heap_plan_);
  const std::vector<InputId> columns = column_inputs(heap_plan_);
  Result<std::vector<KernelPlan>, Rejected> plans =
      make_plans({source_.owner, source_.method, names_, scratch, tables, inlinings_, &world, columns});
  if (!plans) {
    return {std::move(heap_plan_), plans.error().cause == kHasNoResult && rejection_ ? *rejection_ : plans.error()};
  }
  nest_.plans = *std::move(plans);
  if (heap_plan_.has_own_lanes) std::ranges::for_each(nest_.plans, note_own_lanes);
  std::vector<std::string> rows;
  if (may_transpose_) rows = rows_to_transpose(nest_.plans[0], heap_plan_);
  mark_named_values(source_, body_, loop_, &heap_plan_, nest_.plans);
  return {std::move(heap_plan_), std::move(nest_), std::move(rows)};
}

FlatNest flatten(World& world, Inspector* inspector, const Method& method, const ir::Body& body, ir::LoopId loop,
                 const Hints& hints) {
  FlatNest flat = FlatDraft(world, inspector, method, body, loop, hints).plan(world);
  if (flat.rows_to_transpose.empty()) return flat;
  return FlatDraft(world, inspector, method, body, loop, hints, flat.rows_to_transpose).plan(world);
}

}  // namespace craton::analyzer
