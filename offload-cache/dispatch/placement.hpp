#pragma once

#include <optional>

#include "offload-cache/cores/cores_plan.hpp"
#include "offload-cache/dispatch/copy_planner.hpp"
#include "offload-cache/dispatch/target_chooser.hpp"
#include "offload-cache/gpu/device_plan.hpp"
#include "offload-cache/policy/site_call.hpp"

namespace craton::offload {

// One of a nest's plans, on each target that there is.
struct Choice {
  explicit Choice(const analyzer::KernelPlan& plan) : plan(plan), work(plan) {}

  const analyzer::KernelPlan& plan;
  const WorkEstimate work;
  std::optional<CoresPlan> on_cores;
  std::optional<DevicePlan> on_device;
  std::optional<TargetChooser> chooser;  // Always there.
};

// The next iterations of an entry, and a plan whose guards hold for them.
struct Piece {
  Choice* choice;
  analyzer::Binding binding;
  TargetChooser::Pick pick = {};
  Cause cause = causes::kTooLittleWork;  // If it is to stay in place.

  int64_t trips() const { return binding.grid.trips[0]; }
  double operations() const { return choice->work.operations(binding); }
  bool is_uniform() const { return choice->work.is_exact(binding); }
};

// Decides where the pieces of one visit run, from their prices and from what the loop's governor has measured.
// `is_all_left` says that a piece reaches to the end of the loop.
class Placement {
 public:
  // Without `estimates`, a count of iterations replaces every price.
  Placement(const analyzer::Frame& frame, const Staging* staging, Visit& visit, bool estimates)
      : frame_(frame), staging_(staging), visit_(visit), estimates_(estimates) {}

  // Sets the piece's target, or else its cause.
  void decide(Piece& piece, bool avoids_device) const;
  // For a piece that has a target. Cuts it to the iterations that the answer is about.
  Governor::Advice::Action consult_governor(Piece& piece, bool is_all_left) const;
  // Compiles its kernel for the cores, if it needs one, and does not hold that against it.
  void await_kernel(const Piece& piece) const;
  CopyPlanner copies_for(const Piece& piece) const;

  // The piece is left in place, with all that follows.
  void time_rest(const Piece& piece, bool is_all_left) const;
  // A launch of it has made these operations in that time.
  void charge_run(const Piece& piece, double operations, double kernel_nanos) const;

 private:
  Governor* governor_of(const Piece& piece) const;
  bool is_whole_entry() const { return !visit_.is_resumed && !visit_.has_launched; }
  bool can_time_rest(const Piece& piece, bool is_all_left) const;
  double likely_nanos(const Piece& piece) const;
  double unseen_operations(const Piece& piece) const;
  std::optional<Cause> objection_to_copies(const Piece& piece) const;
  Governor::Offer offer_of(const Piece& piece, bool is_all_left) const;

  const analyzer::Frame& frame_;
  const Staging* const staging_;
  Visit& visit_;
  const bool estimates_;
};

// As compiled code. `governor` may be null, and `likely_nanos` is as in its Offer.
double nanos_in_place(const Governor* governor, double operations, double likely_nanos = 0);

}  // namespace craton::offload
