#include "offload-cache/kernels/recovery.hpp"

#include <algorithm>

namespace craton::offload {
namespace {

// The second launch mostly ends well. It may not where a point checks what Java would have passed over, as one does
// that takes a candidate for the best so far.
constexpr int kMostLaunches = 4;

}  // namespace

Progress run_up_to_fault(const analyzer::KernelPlan& plan, const analyzer::Frame& frame, analyzer::Binding binding,
                         const TryLaunch& launch) {
  using enum Progress::Stop;
  const bool only_searches =
      plan.reductions.empty() && std::ranges::none_of(plan.arrays, &analyzer::ArrayArgument::written);
  Progress::Stop stop = Finished;
  for (int launches = 0; launches < kMostLaunches; ++launches) {
    Progress progress = launch(binding);
    if (progress.stop == Finished) return {progress.outer_trips, std::move(progress.partials), stop};
    if (progress.stop != Faulted && progress.stop != LeftEarly) return progress;
    stop = progress.stop;
    if (progress.outer_trips == 0 || only_searches) return {progress.outer_trips, {}, stop};
    binding = analyzer::bind_prefix(plan, frame, progress.outer_trips);
  }
  return {.stop = Failed};
}

}  // namespace craton::offload
