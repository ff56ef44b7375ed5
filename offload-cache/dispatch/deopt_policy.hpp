#pragma once

#include <algorithm>

#include "offload-cache/dispatch/nest_entry.hpp"

namespace craton::offload {

// The most outer iterations that one launch takes. A launch that faults is wasted from there on. So the next takes
// twice as many as that one made, and each that ends well doubles that: the waste stays in proportion to the progress.
struct LaunchWindow {
  static constexpr int64_t kWholeRange = INT32_MAX;
  static constexpr int64_t kNarrowest = 64;
  static constexpr int64_t kFirstOfSearch = 1024;  // So that an early hit is cheap however long the range is.
  static constexpr int64_t kLongestDetour = 64;    // Cores tell a fault only to within a group of lanes.

  void widen(int64_t trips_made) { trips = std::max(trips, 2 * trips_made); }

  // After a fault. Returns how many iterations the CPU is to make, which grows while launches make no progress.
  int64_t narrow(int64_t trips_made) {
    detour = trips_made == 0 && trips != kWholeRange ? std::min(4 * detour, kLongestDetour) : 1;
    trips = std::max(2 * trips_made, kNarrowest);
    return detour;
  }

  int64_t trips = kWholeRange;
  int64_t detour = 1;
};

// Weighs what one kind of interruption costs a nest against the work that its kernels do between them, both in
// operations of the IR.
class InterruptionAccount {
 public:
  explicit InterruptionAccount(const Targets& targets)
      : price_(targets.min_work ? prices::kOperationsPerForcedInterruption : prices::kOperationsPerInterruption) {}

  // An execution that was never interrupted pays for one that was.
  void earn(double operations, bool was_interrupted) {
    backoff_.earn(operations + (was_interrupted ? 0 : price_), std::max(kMostSaved * price_, operations));
  }

  // True for the one that retires it.
  bool charge(double more_operations) { return backoff_.lose(price_ + more_operations); }
  bool is_retired() const { return backoff_.is_retired(); }

 private:
  static constexpr double kMostSaved = 56;  // A long good past excuses only so many in a row.

  const double price_;
  Backoff backoff_{backoffs::kInterruptions, (kMostSaved * price_)};
};

// To resume, a flattened loop looks up its objects again: those of the whole range, however little is left.
inline double operations_to_resume(const NestEntry& entry) {
  if (entry.columns == nullptr) return 0;
  return static_cast<double>(entry.columns->objects_found()) *
         (entry.estimates() ? prices::kOperationsPerObject : prices::kOperationsPerForcedObject);
}

// Copies are made again after each fault too, and those of a scatter do not shrink with the window.
inline double operations_of_fault(const NestEntry& entry, const analyzer::Binding& binding) {
  const double gather = entry.columns != nullptr && entry.estimates() ? entry.columns->copies(binding, {}).nanos : 0;
  return static_cast<double>(bytes_moved(binding)) / sizeof(uint64_t) + operations_to_resume(entry) +
         gather / prices::kCompiledOperation;
}

}  // namespace craton::offload
