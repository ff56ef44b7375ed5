#include "offload-cache/dispatch/placement.hpp"

#include <algorithm>

#include "offload-cache/dispatch/copy_planner.hpp"
#include "offload-cache/dispatch/sequence.hpp"
#include "offload-cache/dispatch/time_loop.hpp"

namespace craton::offload {
namespace {

using Action = Governor::Advice::Action;

// What keeps a core's lanes busy.
constexpr int64_t kPointsPerThread = 32;
constexpr int64_t kRowsPerThread = 8;
constexpr int64_t kStepsWorthFusing = 16;

// None where the clock may not choose: a floating-point sum is grouped differently in place, or if it is cut.
Governor* governor_of(const NestEntry& entry, const Subrange& range) {
  return analyzer::must_round_alike(range.targets->plan) ? nullptr : entry.call.governor;
}

// The time of a search does not tell how far it went.
bool can_time_rest(const NestEntry& entry, const Subrange& range, bool is_all_left) {
  return is_all_left && entry.call.is_in_loop && !range.targets->plan.may_leave;
}

// In the interpreter. It stands in where the count of operations is only a guess.
double likely_nanos(const NestEntry& entry, const Subrange& range) {
  if (range.is_exact || governor_of(entry, range) == nullptr) return 0;
  return entry.call.likely_nanos_of_trip * static_cast<double>(range.trips());
}

// Work that counts towards a kernel beside the subrange's own: what its count misses, and the entries turned away.
double unseen_operations(const NestEntry& entry, const Subrange& range) {
  const double operations = std::max(range.operations, likely_nanos(entry, range) / prices::kInterpretedOperation);
  const double refusals = entry.call.governor != nullptr ? entry.call.governor->take_refusals(entry.call.size) : 0;
  return (1 + refusals) * operations - range.operations;
}

// Prices its copies for the target that it has so far, and says why they rule that out, if they do.
std::optional<Cause> weigh_copies(const NestEntry& entry, Subrange& range) {
  range.copies = price_copies(entry, range, range.binding);
  const double copying = range.copies.nanos;
  if (!entry.estimates() || copying == 0) return std::nullopt;
  const Governor* const governor = governor_of(entry, range);
  // The next entry would have to be inspected too.
  const bool is_inspected = governor != nullptr && entry.columns != nullptr && entry.call.is_whole_entry();
  const double inspection = is_inspected ? entry.call.uncharged_nanos() : 0;
  if (inspection + copying >= nanos_in_place(governor, range.operations, likely_nanos(entry, range))) {
    if (inspection > copying) return causes::kDearInspection;
    return range.pick.target == Target::Cores ? causes::kDearPrivateCopies : causes::kDearGather;
  }
  entry.call.lacks_memory = !trips_within_host_memory(entry, range);
  return entry.call.lacks_memory ? std::optional(causes::kLargeCopies) : std::nullopt;
}

// Whether a launch on the device would need the host to gather rows or objects.
bool needs_gathering(const NestEntry& entry, const Subrange& range) {
  return entry.columns != nullptr && entry.columns->copies(range.binding, entry.columns->slab_tables()).nanos > 0;
}

PlanTargets::Pick choose_for_steps(const NestEntry& entry, const Subrange& range) {
  std::optional<Sweep> sweep = range.targets->has_device() ? longest_sweep(*range.targets, entry.frame) : std::nullopt;
  if (!sweep || sweep->is_beside_serial_loop) return {range.targets->cpu_target(range)};
  Subrange& longest = sweep->range;
  longest.launches_per_copy = static_cast<double>(range.trips());
  longest.nanos_gathering = range.nanos_gathering / longest.launches_per_copy;
  return {longest.targets->choose(longest).target == Target::Device ? Target::Device
                                                                    : range.targets->cpu_target(range)};
}

// The stages of a sequence all go where the longest does best.
PlanTargets::Pick choose(const NestEntry& entry, Subrange& range) {
  if (entry.targets.gpu == nullptr) return {range.targets->cpu_target(range)};
  if (entry.columns != nullptr) {
    range.nanos_gathering =
        entry.columns->copies(range.binding, entry.columns->slab_tables()).nanos - range.copies.nanos;
  }
  if (range.targets->plan.is_time_loop) return choose_for_steps(entry, range);
  if (range.sequence == nullptr) return range.targets->choose(range);
  Subrange& longest = *std::ranges::max_element(range.sequence->stages, {}, &Subrange::operations);
  longest.nanos_gathering = range.nanos_gathering;
  longest.pick = longest.targets->choose(longest);
  if (longest.pick.target != Target::Device) return {range.targets->cpu_target(range)};
  return {Target::Device, 0, {longest.pick.options.residents}};
}

// The two targets give a floating-point sum the same bits, if they take it whole. So the clock may choose the device
// only for a subrange that the cores would otherwise take whole.
PlanTargets::Pick choose_for_sum(const NestEntry& entry, Subrange& range) {
  const auto takes_whole = [&](const PlanTargets::Pick& pick) {
    const Copies of_any_target = range.copies;
    range.pick = pick;
    const bool takes = !weigh_copies(entry, range) && trips_within_host_memory(entry, range) == range.trips();
    range.copies = of_any_target;
    return takes;
  };
  const Target on_cpu = range.targets->cpu_target(range);
  const bool may_move = on_cpu == Target::Cores ? takes_whole({on_cpu}) : entry.targets.is_repeatable;
  if (!may_move || entry.avoids_device) return {on_cpu};
  PlanTargets::Pick pick = choose(entry, range);
  pick.trips_meanwhile = 0;
  return pick.target == Target::Device && takes_whole(pick) ? pick : PlanTargets::Pick{on_cpu};
}

Governor::Offer offer_of(const NestEntry& entry, const Subrange& range, bool is_all_left) {
  CoresPlan& on_cores = *range.targets->on_cores;
  const int64_t points_per_trip = range.binding.grid.points / range.trips();
  return {.size = entry.call.size,
          .trips = range.trips(),
          .fewest_trips = range.targets->plan.is_time_loop
                              ? kStepsWorthFusing
                              : on_cores.threads() * std::max(kRowsPerThread, kPointsPerThread / points_per_trip),
          .operations = range.operations,
          .likely_nanos = likely_nanos(entry, range),
          .inspection_nanos = entry.call.uncharged_nanos(),
          .copy_nanos = range.copies.nanos,
          .is_whole_entry = entry.call.is_whole_entry(),
          .is_compiled = range.targets->is_compiled_for_cores(),
          .is_exact = range.is_exact,
          .can_step = entry.call.is_in_loop,
          .can_time_rest = can_time_rest(entry, range, is_all_left)};
}

}  // namespace

double nanos_in_place(const Governor* governor, double operations, double likely_nanos) {
  const double guess = std::max(operations, likely_nanos / prices::kInterpretedOperation) * prices::kCompiledOperation;
  return governor != nullptr ? governor->nanos_in_place(operations, guess) : guess;
}

void place(const NestEntry& entry, Subrange& range) {
  PlanTargets& targets = *range.targets;
  if (!targets.may_gain(range.binding.grid.points)) return;
  std::optional<PlanTargets::Pick> fused;
  // On the device, sweeps over arrays that can be resident do as well in launches of their own.
  if (targets.plan.is_time_loop && targets.has_device() && !needs_gathering(entry, range)) {
    const std::optional<Sweep> sweep = entry.estimates() ? longest_sweep(targets, entry.frame) : std::nullopt;
    if (sweep) fused = targets.choose_to_fuse(range, sweep->range);
    if (!fused) return;
  }
  // First the copies that any target needs, and then the chosen one's own.
  std::optional<Cause> objection = weigh_copies(entry, range);
  if (!objection) {
    const bool suits_cores = targets.suits_cores(range);
    if (suits_cores) targets.on_cores->earns_kernel(unseen_operations(entry, range));
    if (fused) {
      range.pick = *std::move(fused);
    } else if (analyzer::must_round_alike(targets.plan)) {
      range.pick = choose_for_sum(entry, range);
    } else {
      range.pick = entry.avoids_device ? PlanTargets::Pick{targets.cpu_target(range)} : choose(entry, range);
    }
    if (range.pick.target == Target::Device) objection = weigh_copies(entry, range);
    if (objection) range.pick = {targets.cpu_target(range)};
    if (range.pick.target == Target::Cores) objection = weigh_copies(entry, range);
    if (range.pick.target == Target::InPlace && suits_cores) objection = causes::kNotCompiled;
  }
  if (!objection) return;
  range.pick = {};
  range.cause = *objection;
  entry.call.awaits_kernel |= range.cause.is_transient;
}

// A launch on the device is not cut short or put off: its arrays may have to stay there.
Action consult_governor(const NestEntry& entry, Subrange& range, bool is_all_left) {
  Governor* const governor = governor_of(entry, range);
  if (governor == nullptr || range.pick.target != Target::Cores) return Action::Launch;
  SiteCall& call = entry.call;
  const int64_t now = now_nanos();
  const auto [action, trips] = governor->advise(offer_of(entry, range, is_all_left), now);
  if (action != Action::Stay && trips < range.trips()) {
    range = {range.targets,
             analyzer::bind_prefix(range.targets->plan, entry.frame, trips),
             {Target::Cores, range.pick.trips_meanwhile}};
    range.copies = price_copies(entry, range, range.binding);
  }
  if (action == Action::Launch) return action;
  if (governor->is_backing_off(call.size, now)) {
    range.cause = causes::kSlower;
  } else if (!range.targets->is_compiled_for_cores()) {
    range.targets->prepare_for_cores();
    range.cause = causes::kNotCompiled;
    call.awaits_kernel = true;
  } else {
    range.cause = action == Action::Stay && governor->has_just_lost(call.size) ? causes::kSlower : causes::kTimed;
    call.is_charged &= call.has_launched;
  }
  return action;
}

void time_rest(const NestEntry& entry, const Subrange& range, bool is_all_left) {
  if (governor_of(entry, range) == nullptr || !can_time_rest(entry, range, is_all_left)) return;
  if (entry.call.is_whole_entry()) {
    entry.call.rest = SiteCall::Timed{Governor::Sample::WholeEntry, range.operations};
  } else if (range.is_exact) {
    entry.call.rest = SiteCall::Timed{Governor::Sample::Rest, range.operations};
  }
}

void charge_run(const NestEntry& entry, const Subrange& range, double operations, double kernel_nanos) {
  // What a resident array costs to move is paid back by later entries, which the cost model has allowed for.
  if (governor_of(entry, range) != nullptr && !range.pick.options.has_residents()) {
    return entry.call.charge_run(operations, range.is_exact ? 0 : kernel_nanos);
  }
  entry.call.drop_uncharged_time();
  entry.call.is_charged = false;
}

}  // namespace craton::offload
