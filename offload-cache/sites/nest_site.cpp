#include "offload-cache/sites/nest_site.hpp"

#include "offload-cache/verify/reference_run.hpp"

namespace craton::offload {
namespace {

// A larger one may be an offset, and say nothing of the trips.
constexpr uint32_t kLargestUsualMagnitude = 1024;

int32_t array_length(uint64_t reference) { return reinterpret_cast<const vm::Array*>(reference)->length; }

}  // namespace

NestSite::NestSite(const Targets& targets, MethodRecord& method, const analyzer::Nest& nest)
    : GovernedSite(targets, nest), method_(method), nest_(nest), runner_(targets, method, nest.plans, nest.where) {
  reads_objects = false;
  if (!targets.is_governed()) return;
  for (const auto [slot, type, is_measured] : analyzer::grid_inputs(nest.plans.front())) {
    if (is_measured || ir::is_integer(type)) size_slots.push_back({slot, is_measured});
  }
}

bool NestSite::enter(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  if (const auto replayed = Replay::intercept(this, thread, slots, resumed)) return *replayed == Outcome::Interrupted;
  if (resumed) return visit(thread, slots, std::nullopt) == Outcome::Interrupted;
  // The interpreter offers a closed site too, and counting takes as long as a short loop.
  const uint32_t magnitude = magnitude_of(slots);
  if (magnitude < least_magnitude.load(std::memory_order_relaxed)) return false;
  const int64_t points = runner_.count_points(frame_of(slots));
  const bool is_large = runner_.is_large(points);
  note_magnitude(magnitude, is_large);
  if (is_large) return admits(points, magnitude) && visit(thread, slots, points) == Outcome::Interrupted;
  refuse(magnitude);
  return false;
}

analyzer::Frame NestSite::frame_of(vm::Slot* slots) const {
  return {{&slots->bits, method_.frame_slots()}, array_length};
}

uint32_t NestSite::magnitude_of(const vm::Slot* slots) const {
  uint32_t magnitude = 0;
  for (const auto [slot, is_array] : size_slots) {
    const uint64_t bits = slots[slot].bits;
    magnitude |= static_cast<uint32_t>(is_array && bits != 0 ? array_length(bits) : bits);
  }
  return magnitude;
}

void NestSite::note_magnitude(uint32_t magnitude, bool is_large) {
  if (size_slots.empty() || has_been_large_.load(std::memory_order_relaxed)) return;
  if (is_large || magnitude > kLargestUsualMagnitude) {
    has_been_large_ = true;
    usual_magnitude = 0;
  } else if (magnitude >= usual_magnitude.load(std::memory_order_relaxed)) {
    usual_magnitude = 2 * magnitude + 1;
  }
}

NestSite::Outcome NestSite::run(vm::Thread& thread, vm::Slot* slots, Visit& visit) {
  const Outcome outcome = runner_.run(thread, frame_of(slots), nullptr, visit);
  Replay::adopt(this, nullptr);
  if (outcome != Outcome::Interrupted && runner_.is_retired()) give_up();
  return outcome;
}

}  // namespace craton::offload
