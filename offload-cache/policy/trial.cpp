#include "offload-cache/policy/trial.hpp"

#include <algorithm>

namespace craton::offload {
namespace {

// A few times what compiling the second kernel takes.
constexpr double kNanosBeforeTrial = 100'000'000;
// The closer the two are, the more tiles it takes to tell, and the less they cost.
constexpr int kFewestTiles = 3;
constexpr int kMostTiles = 16;
constexpr double kClearLead = 3;
constexpr double kLeadToDropLanes = 1.25;

}  // namespace

void LaneTrial::record(bool scalar, double nanos, double points) {
  if (phase() > Phase::Trying) return;
  const std::scoped_lock lock(mutex_);
  Side& side = sides_[scalar ? 1 : 0];
  side = {side.nanos + nanos, side.points + points, side.tiles + 1};
  if (phase() == Phase::Early && side.nanos >= kNanosBeforeTrial) {
    sides_ = {};
    phase_ = Phase::Trying;
  }
  const int tiles = std::min(sides_[0].tiles, sides_[1].tiles);
  if (phase() != Phase::Trying || tiles < kFewestTiles) return;
  const double lead_of_scalar = (sides_[0].nanos / sides_[0].points) / (sides_[1].nanos / sides_[1].points);
  if (lead_of_scalar * kClearLead < 1 || tiles >= kMostTiles) {
    phase_ = lead_of_scalar > kLeadToDropLanes ? Phase::DropLanes : Phase::KeepLanes;
  }
}

}  // namespace craton::offload
