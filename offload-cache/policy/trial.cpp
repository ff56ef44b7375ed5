#include "offload-cache/policy/trial.hpp"

#include <algorithm>

namespace craton::offload {

void Trial::record(bool by_challenger, double nanos, double work) {
  constexpr double kHopelessSpeed = 1.0 / 3;
  if (phase() > Phase::Trying) return;
  const std::scoped_lock lock(mutex_);
  if (phase() == Phase::Early) {
    early_nanos_ += nanos;
    if (early_nanos_ >= rule_.nanos_before) phase_ = Phase::Trying;
    return;
  }
  if (phase() != Phase::Trying) return;
  Side& side = sides_[by_challenger ? 1 : 0];
  side.nanos += nanos;
  side.work += work;
  side.best_pace = std::min(side.best_pace, nanos / work);
  ++side.samples;
  const int64_t samples = std::min<int64_t>(sides_[0].samples, sides_[1].samples);
  if (samples < rule_.fewest_samples) return;
  const auto pace = [&](const Side& each) { return rule_.compares_best ? each.best_pace : each.nanos / each.work; };
  const double speed = pace(sides_[0]) / pace(sides_[1]);
  if (speed >= kHopelessSpeed && samples < rule_.most_samples) return;
  phase_ = speed > rule_.speed_to_win ? Phase::Won : Phase::Lost;
}

}  // namespace craton::offload
