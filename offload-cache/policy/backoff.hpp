#pragma once

#include <algorithm>
#include <atomic>

namespace craton::offload {

// Weighs what interruptions cost a nest against the work that its kernels do between them, both in operations of the
// IR. Threads update it without locks: a lost update does no harm.
class DeoptBudget {
 public:
  // `price` is the least that one interruption costs.
  explicit DeoptBudget(double price) : price_(price), credit_(kMostSaved * price) {}

  // An execution that was never interrupted pays for one that was.
  void earn(double operations, bool uninterrupted) {
    if (is_spent()) return;
    credit_ = std::min(credit_ + operations + (uninterrupted ? price_ : 0), std::max(kMostSaved * price_, operations));
  }

  // True for the one call that spends the last of it.
  bool spend(double more_operations) {
    credit_ = credit_ - price_ - more_operations;
    return credit_ < 0 && ++overdrafts_ == kMostOverdrafts;
  }

  bool is_spent() const { return overdrafts_ >= kMostOverdrafts; }

 private:
  // A long good past excuses only so many interruptions in a row.
  static constexpr double kMostSaved = 56;
  // A few costly ones prove nothing.
  static constexpr int kMostOverdrafts = 8;

  const double price_;
  std::atomic<double> credit_;
  std::atomic<int> overdrafts_ = 0;
};

}  // namespace craton::offload
