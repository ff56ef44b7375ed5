#include "offload-cache/nest_site.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "offload-cache/loggers.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

// An entry that this thread has lately found too small. A false match only keeps a loop in place.
struct Refusal {
  uint64_t fingerprint = 0;
  uint32_t entries_to_skip = 0;
  uint32_t times_refused = 0;
};
constexpr int kRefusalBits = 6;
thread_local std::array<Refusal, 1 << kRefusalBits> refusals;

// A fingerprint says nothing of the loops within a point, which may be longer next time.
constexpr uint32_t kMostSkipsOfLightEntry = 1000;

int32_t array_length(uint64_t reference) { return reinterpret_cast<const vm::Array*>(reference)->length; }

}  // namespace

NestSite::Choice::Choice(const Targets& targets, MethodRecord& method, const analyzer::KernelPlan& plan)
    : plan(plan), work(plan), device_threshold(work, targets.min_work) {
  if (targets.gpu != nullptr) on_device.emplace(*targets.gpu, targets.files, method, plan);
  if (targets.cores != nullptr) on_cores.emplace(*targets.cores, method, plan, work, targets.min_work);
}

NestSite::NestSite(const Targets& targets, MethodRecord& method, const analyzer::Nest& nest)
    : gpu_(targets.gpu), method_(method), nest_(nest), grid_inputs_(analyzer::grid_inputs(nest.plans.front())) {
  header_bci = nest.header_bci;
  latch_bcis = nest.latch_bcis;
  for (const analyzer::KernelPlan& plan : nest.plans) choices_.emplace_back(targets, method, plan);
}

// A small nest may be entered millions of times, mostly with the same bounds. Even counting its iterations would then
// take as long as making them.
void NestSite::enter(vm::Thread& thread, vm::Slot* slots) {
  const uint64_t entry = fingerprint(slots);
  Refusal& refusal = refusals[entry >> (64 - kRefusalBits)];
  if (refusal.fingerprint != entry) refusal = {entry};
  if (refusal.entries_to_skip > 0) {
    --refusal.entries_to_skip;
    return;
  }
  const analyzer::Frame frame = {{&slots->bits, method_.frame_slots()}, array_length};
  if (!is_large(frame)) {
    refusal.entries_to_skip = UINT32_MAX;
  } else if (offload(thread, frame)) {
    refusal = {};
  } else {
    refusal.entries_to_skip = std::min(refusal.times_refused++ / 4, kMostSkipsOfLightEntry);
  }
}

// A hash of this site and of all that its trip counts depend on.
uint64_t NestSite::fingerprint(const vm::Slot* slots) const {
  constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
  uint64_t hash = reinterpret_cast<uintptr_t>(this) * kMixer;
  for (const auto [slot, type, is_measured] : grid_inputs_) {
    const uint64_t bits = slots[slot].bits;
    hash = (std::rotl(hash, 32) ^ (is_measured && bits != 0 ? array_length(bits) : ir::truncated(type, bits))) * kMixer;
  }
  return hash;
}

bool NestSite::is_large(const analyzer::Frame& frame) const {
  const Choice& first = choices_.front();
  const std::optional<analyzer::Grid> grid = analyzer::measure(first.plan, frame);
  if (!grid) return false;
  const auto points = static_cast<uint64_t>(grid->points);
  return (has_device() && points >= first.device_threshold.fewest_points()) ||
         (first.on_cores && points >= first.on_cores->fewest_points());
}

// Returns false if the entry turns out to be too light for any target.
bool NestSite::offload(vm::Thread& thread, const analyzer::Frame& frame) {
  const vm::SafeRegion region(thread);
  for (Choice& choice : choices_) {
    Result<analyzer::Binding> binding = analyzer::bind_plan(choice.plan, frame);
    if (!binding) {
      kDetails.log(LogLevel::Debug, "{} fails a guard: {}", method_.title(), binding.error().message);
      continue;
    }
    const bool on_device = has_device() && choice.device_threshold.is_met_by(*binding);
    if (!on_device && !(choice.on_cores && choice.on_cores->is_worth(*binding))) return false;
    if (on_device) {
      kDetails.log(LogLevel::Debug, "{} launches {} points in {}-D", method_.title(), binding->grid.points,
                   choice.plan.dimensions);
    }
    const Progress progress = on_device ? choice.on_device->run(frame, *std::move(binding))
                                        : choice.on_cores->run(frame, *std::move(binding));
    if (progress.outer_trips > 0) analyzer::advance(choice.plan, frame, progress.outer_trips, progress.partials);
    return true;
  }
  method_.count({.guard_failures = 1});
  return true;
}

bool NestSite::warm_up() {
  return gpu_ == nullptr || nest_.enclosed || choices_.front().on_device->kernel() != nullptr;
}

}  // namespace craton::offload
