#include "offload-cache/dispatch/execute.hpp"

#include "offload-cache/observe/timeline.hpp"
#include "support/assert.hpp"

namespace craton::offload {
namespace {

Executed run_kernel(const Subrange& range, const analyzer::Frame& frame, const analyzer::Binding& binding,
                    const DevicePlan::LaunchOptions& options) {
  CRATON_ASSERT(range.pick.target != Target::InPlace, "only a subrange with a target is launched");
  PlanTargets& targets = *range.targets;
  const bool on_device = range.pick.target == Target::Device;
  const timeline::Span span(on_device ? "launch" : "run on cores", targets.stats.name());
  if (!on_device) std::ranges::for_each(binding.buffers, Residency::fetch);
  const int64_t start = now_nanos();
  Progress progress =
      on_device ? targets.on_device->run(frame, binding, options) : targets.on_cores->run(frame, binding);
  const auto nanos = static_cast<double>(now_nanos() - start);
  CRATON_ASSERT(progress.outer_trips <= range.trips(), "the guards cover no later iteration");
  if (progress.stop == Progress::Stop::Finished) targets.observe(range.pick, nanos);
  if (progress.outer_trips > 0) analyzer::advance(targets.plan, frame, progress.outer_trips, progress.partials);
  return {std::move(progress), nanos};
}

Executed run_dry(const NestEntry& entry, const Subrange& range) try {
  auto dry_run = std::make_unique<DryRun>(range.targets->plan, entry.frame, range.binding);
  Executed executed = run_kernel(range, dry_run->frame(), dry_run->binding(), {});
  if (const int64_t trips = executed.progress.outer_trips; trips > 0) {
    const ReferenceRun::Subject subject = {*entry.targets.cross_check, range.targets->method, entry.where,
                                           range.pick.target == Target::Device};
    executed.reference_run = std::make_unique<ReferenceRun>(subject, std::move(dry_run), trips);
  }
  return executed;
} catch (const std::bad_alloc&) {
  return {{.stop = Progress::Stop::Failed, .cause = "there is no memory for a rehearsal"}};
}

}  // namespace

Executed execute(const NestEntry& entry, const Subrange& range) {
  NestStats& stats = range.targets->stats;
  const auto copy = [&](const char* activity, void (Columns::*step)(const analyzer::Binding&)) {
    if (entry.columns == nullptr) return;
    const timeline::Span span(activity, stats.name());
    const ScopedTimer timer(stats.copy_nanos, stats.is_shown());
    (entry.columns->*step)(range.binding);
  };
  copy("gather objects for", &Columns::load);
  if (entry.targets.cross_check != nullptr) return run_dry(entry, range);
  Executed executed = run_kernel(range, entry.frame, range.binding, range.pick.options);
  copy("scatter objects for", &Columns::store);
  return executed;
}

}  // namespace craton::offload
