#include "vm/heap/sizing.hpp"

#include <algorithm>

namespace craton::vm {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMegabyte = size_t{1} << 20;
// It stays in a processor's cache, so it grows only when collecting costs more than that saves.
constexpr size_t kFirstYoungBudget = 8 * kMegabyte;
constexpr size_t kYoungBudgetPerProcessor = 64 * kMegabyte;
constexpr size_t kLeastOldBudget = 32 * kMegabyte;
constexpr auto kPauseGoal = 40ms;
// Less than this, with what may survive of the young, is marked within the pause goal.
constexpr size_t kLeastForConcurrentMarking = 96 * kMegabyte;
// Shares of the time that either kind of collection takes.
constexpr double kCostly = 0.03;
constexpr double kNegligible = 0.005;
// Old garbage may hold files or native memory, and only a full collection finds it. One for each time that this
// multiple of what is live has been allocated costs next to nothing.
constexpr size_t kMostTurnovers = 256;

double share_of(std::chrono::duration<double> part, std::chrono::duration<double> whole) { return part / whole; }

}  // namespace

Sizing::Sizing(size_t initial, size_t limit, int processors)
    : initial_(initial),
      limit_(limit),
      processors_(processors),
      least_young_budget_(std::max(std::min(kFirstYoungBudget, limit / 4), initial / 3)),
      young_budget_(least_young_budget_),
      old_budget_(std::max(kLeastOldBudget, initial)),
      room_after_full_(limit) {}

void Sizing::learn(const Outcome& outcome) {
  allocated_since_full_ += outcome.allocated;
  time_since_full_ += outcome.since_previous;
  outcome.was_full ? resize_old(outcome) : resize_young(outcome);
  need_ = need_after(outcome);
  live_ = outcome.live;
}

// Concurrent marking starts while there is room for the program to go on, and must end before that has gone.
Sizing::Need Sizing::need_after(const Outcome& outcome) const {
  const size_t grown = std::max(outcome.live - std::min(outcome.live, live_after_full_),
                                (outcome.wasted - std::min(outcome.wasted, wasted_after_full_)) / 2);
  if (outcome.room < room_after_full_ / 4) return Need::FullCollection;
  const bool is_due =
      grown >= old_budget_ || allocated_since_full_ / kMostTurnovers > std::max(outcome.live, kFirstYoungBudget);
  if (need_ == Need::ConcurrentMarking && !outcome.was_full) {
    return grown >= old_budget_ + std::max(old_budget_, outcome.live / 2) ? Need::FullCollection : need_;
  }
  if (outcome.live - std::min(outcome.live, outcome.primitive) + std::min(grown, young_budget_) <
      kLeastForConcurrentMarking) {
    return is_due ? Need::FullCollection : Need::None;
  }
  const size_t survived = outcome.was_full ? 0 : outcome.live - std::min(outcome.live, live_);
  return is_due || outcome.room < room_after_full_ / 2 + survived ? Need::ConcurrentMarking : Need::None;
}

void Sizing::resize_young(const Outcome& outcome) {
  const double cost = share_of(outcome.pause, outcome.since_previous);
  if (outcome.pause > kPauseGoal) {
    young_budget_ /= 2;
  } else if (cost > kCostly && outcome.pause < kPauseGoal / 2) {
    young_budget_ *= 2;
  } else if (cost < kNegligible) {
    young_budget_ -= young_budget_ / 4;
  }
  const size_t most = std::min(limit_ / 3, std::max(outcome.live, processors_ * kYoungBudgetPerProcessor));
  young_budget_ = std::max(least_young_budget_, std::min(young_budget_, most));
}

void Sizing::resize_old(const Outcome& outcome) {
  const bool has_used_budget = need_ != Need::None;
  const size_t factor = has_used_budget && share_of(outcome.pause, time_since_full_) > kCostly ? 2 : 1;
  old_budget_ = std::max(factor * std::max(outcome.live, kLeastOldBudget), initial_ - std::min(initial_, outcome.live));
  live_after_full_ = outcome.live;
  wasted_after_full_ = outcome.wasted;
  room_after_full_ = outcome.room;
  allocated_since_full_ = 0;
  time_since_full_ = {};
}

}  // namespace craton::vm
