#include "offload-cache/sites/nest_site.hpp"

#include "offload-cache/verify/reference_run.hpp"

namespace craton::offload {

NestSite::NestSite(const Targets& targets, MethodRecord& method, const analyzer::Nest& nest)
    : GovernedSite(targets, nest), method_(method), nest_(nest), runner_(targets, method, nest.plans, nest.where) {
  reads_objects = false;
  if (!targets.is_governed()) return;
  for (const auto [slot, type, is_measured] : analyzer::grid_inputs(nest.plans.front())) {
    if (is_measured || ir::is_integer(type)) size_slots.push_back({slot, is_measured});
  }
}

bool NestSite::enter(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  if (const auto answer = ReferenceRun::intercept(this, thread, slots, resumed)) return *answer == Outcome::Interrupted;
  if (resumed) return run_timed(thread, slots, std::nullopt) == Outcome::Interrupted;
  // The interpreter offers a closed site too, and counting takes as long as a short loop.
  const uint32_t magnitude = gate_.magnitude_of(slots);
  if (magnitude < least_magnitude.load(std::memory_order_relaxed)) return false;
  const int64_t points = runner_.count_points(frame_of(slots));
  const bool is_large = runner_.is_large(points);
  gate_.note_magnitude(magnitude, is_large);
  if (is_large) return admits(points, magnitude) && run_timed(thread, slots, points) == Outcome::Interrupted;
  refuse(magnitude);
  return false;
}

analyzer::Frame NestSite::frame_of(vm::Slot* slots) const {
  return {{&slots->bits, method_.frame_slots()}, array_length};
}

Outcome NestSite::run(vm::Thread& thread, vm::Slot* slots, SiteCall& call) {
  const Outcome outcome = runner_.run(thread, frame_of(slots), nullptr, call);
  ReferenceRun::adopt(this, nullptr);
  if (outcome != Outcome::Interrupted && runner_.is_retired()) give_up();
  return outcome;
}

}  // namespace craton::offload
