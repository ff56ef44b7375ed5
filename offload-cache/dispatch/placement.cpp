#include "offload-cache/dispatch/placement.hpp"

#include <algorithm>

#include "offload-cache/policy/prices.hpp"

namespace craton::offload {
namespace {

using Action = Governor::Advice::Action;

// What keeps a core's lanes busy.
constexpr int64_t kPointsPerThread = 32;
constexpr int64_t kRowsPerThread = 8;

}  // namespace

double nanos_in_place(const Governor* governor, double operations, double likely_nanos) {
  const double guess = std::max(operations, likely_nanos / prices::kInterpretedOperation) * prices::kCompiledOperation;
  return governor != nullptr ? governor->nanos_in_place(operations, guess) : guess;
}

// None where the clock may not choose: the grouping of a floating-point sum must be the same in every run.
Governor* Placement::governor_of(const Piece& piece) const {
  return analyzer::has_floating_sum(piece.choice->plan) ? nullptr : visit_.governor;
}

// The time of a search does not tell how far it went.
bool Placement::can_time_rest(const Piece& piece, bool is_all_left) const {
  return is_all_left && visit_.is_in_loop && !piece.choice->plan.may_leave;
}

// It stands in where the count of operations is only a guess.
double Placement::likely_nanos(const Piece& piece) const {
  if (piece.is_uniform() || governor_of(piece) == nullptr) return 0;
  return visit_.likely_nanos_of_trip * static_cast<double>(piece.trips());
}

// Work that counts towards a kernel beside the piece's own: what its count misses, and the entries turned away.
double Placement::unseen_operations(const Piece& piece) const {
  const double operations = std::max(piece.operations(), likely_nanos(piece) / prices::kInterpretedOperation);
  const double refusals = visit_.governor != nullptr ? visit_.governor->take_refusals(visit_.size) : 0;
  return (1 + refusals) * operations - piece.operations();
}

CopyPlanner Placement::copies_for(const Piece& piece) const {
  const int threads = piece.pick.target == Target::Cores ? piece.choice->on_cores->threads() : 0;
  return {piece.choice->plan, frame_, staging_, threads};
}

std::optional<Cause> Placement::objection_to_copies(const Piece& piece) const {
  if (!estimates_) return std::nullopt;
  const CopyPlanner planner = copies_for(piece);
  const double copying = planner.price(piece.binding).nanos;
  if (copying == 0) return std::nullopt;
  const Governor* const governor = governor_of(piece);
  // The next entry would have to be inspected too.
  const bool is_inspected = governor != nullptr && staging_ != nullptr && is_whole_entry();
  const double inspection = is_inspected ? visit_.uncharged_nanos() : 0;
  if (inspection + copying >= nanos_in_place(governor, piece.operations(), likely_nanos(piece))) {
    if (inspection > copying) return causes::kDearInspection;
    return planner.threads == 0 ? causes::kDearStaging : causes::kDearShadows;
  }
  return planner.trips_within_limit(piece.binding) ? std::nullopt : std::optional(causes::kLargeCopies);
}

void Placement::decide(Piece& piece, bool avoids_device) const {
  auto& [choice, binding, pick, cause] = piece;
  if (!choice->chooser->may_gain(binding.grid.points)) return;
  // First those that any target needs, and then the cores' own.
  std::optional<Cause> objection = objection_to_copies(piece);
  if (!objection) {
    const bool suits_cores = choice->on_cores && choice->on_cores->is_worth(binding);
    if (suits_cores) choice->on_cores->earns_kernel(unseen_operations(piece));
    pick = avoids_device ? TargetChooser::Pick{choice->chooser->cpu_target(binding)} : choice->chooser->choose(binding);
    if (pick.target == Target::Cores) objection = objection_to_copies(piece);
    if (pick.target == Target::InPlace && suits_cores) objection = causes::kNotCompiled;
  }
  if (!objection) return;
  pick = {};
  cause = *objection;
  visit_.awaits_kernel |= cause.is_passing;
}

Governor::Offer Placement::offer_of(const Piece& piece, bool is_all_left) const {
  CoresPlan& on_cores = *piece.choice->on_cores;
  const int64_t points_per_trip = piece.binding.grid.points / piece.trips();
  return {.size = visit_.size,
          .trips = piece.trips(),
          .fewest_trips = on_cores.threads() * std::max(kRowsPerThread, kPointsPerThread / points_per_trip),
          .operations = piece.operations(),
          .likely_nanos = likely_nanos(piece),
          .inspection_nanos = visit_.uncharged_nanos(),
          .copy_nanos = copies_for(piece).price(piece.binding).nanos,
          .is_whole_entry = is_whole_entry(),
          .is_compiled = on_cores.kernels().is_ready(),
          .is_uniform = piece.is_uniform(),
          .can_step = visit_.is_in_loop,
          .can_time_rest = can_time_rest(piece, is_all_left)};
}

// A launch on the device is not cut short or put off: its arrays may have to stay there.
Action Placement::consult_governor(Piece& piece, bool is_all_left) const {
  Governor* const governor = governor_of(piece);
  if (governor == nullptr || piece.pick.target != Target::Cores) return Action::Launch;
  const int64_t now = now_nanos();
  const auto [action, trips] = governor->advise(offer_of(piece, is_all_left), now);
  if (action != Action::Stay && trips < piece.trips()) {
    piece.binding = analyzer::bind_prefix(piece.choice->plan, frame_, trips);
    piece.pick.demand.reset();
  }
  if (action == Action::Launch) return action;
  if (CoresKernels& kernels = piece.choice->on_cores->kernels(); governor->is_backing_off(visit_.size, now)) {
    piece.cause = causes::kSlower;
  } else if (!kernels.is_ready()) {
    kernels.prepare();
    piece.cause = causes::kNotCompiled;
    visit_.awaits_kernel = true;
  } else {
    piece.cause = action == Action::Stay && governor->has_just_lost(visit_.size) ? causes::kSlower : causes::kTimed;
    visit_.is_charged &= visit_.has_launched;
  }
  return action;
}

void Placement::await_kernel(const Piece& piece) const {
  if (piece.pick.target != Target::Cores || piece.choice->on_cores->kernels().is_ready()) return;
  piece.choice->on_cores->kernels().await();
  visit_.excuse();
}

void Placement::time_rest(const Piece& piece, bool is_all_left) const {
  if (governor_of(piece) == nullptr || !can_time_rest(piece, is_all_left)) return;
  if (is_whole_entry()) {
    visit_.rest = Visit::Timed{Governor::Sample::WholeEntry, piece.operations()};
  } else if (piece.is_uniform()) {
    visit_.rest = Visit::Timed{Governor::Sample::Rest, piece.operations()};
  }
}

void Placement::charge_run(const Piece& piece, double operations, double kernel_nanos) const {
  // What a resident array costs to move is paid back by later entries, which the cost model has allowed for.
  const auto is_resident = [](const vm::PagedArray* array) { return array != nullptr; };
  if (governor_of(piece) != nullptr && std::ranges::none_of(piece.pick.manner.residents, is_resident)) {
    return visit_.charge_run(operations, piece.is_uniform() ? 0 : kernel_nanos);
  }
  visit_.excuse();
  visit_.is_charged = false;
}

}  // namespace craton::offload
