#pragma once

#include <atomic>
#include <span>

#include "offload-cache/policy/backoff.hpp"
#include "offload-cache/policy/rates.hpp"
#include "offload-cache/policy/work_estimate.hpp"

namespace craton::offload {

// What one entry to a nest asks of any target.
struct Workload {
  double points = 1;
  double operations = 0;
  double bytes_touched = 0;
  double bytes_copied = 0;  // On every launch, for the arrays that cannot be resident.
  bool waits = false;       // The host needs something back before it can go on.
  int cores = 0;            // That could share it; 0 if the CPU would run it in place.
  bool is_interpreted = false;
  double double_operations = 0;  // Among `operations`.
  double nanos_gathering = 0;    // For the copies and comparisons that only the device needs.
  double repeats = 1;            // All the above is of one sweep, if the entry is to a time loop.
};

// What the moves of one array to the device have cost, less what launches on it have gained since. In nanoseconds.
struct alignas(8) Debt {
  float unpaid = 0;
  float dearest_move = 0;

  // How many more moves than are usual have yet to pay. Each makes the next one dearer.
  double arrears() const;
};

// An array of that entry which is, or could become, resident.
struct Migration {
  double bytes_to_migrate = 0;  // What must go to the device first, and what will newly have to come back.
  double bytes_to_fetch = 0;    // What must come back before the CPU could run it.
  // The nanoseconds lost so far by leaving it on the host; if negative, by leaving it on the device.
  double opportunity_cost = 0;
  Debt debt = {};
};

// What a launch pays for working on copies in the host's memory.
struct Copies {
  static constexpr double kLeastMemoryLimit = 48 << 20;  // They may always take this much.

  double nanos = 0;
  double bytes = 0;

  Copies operator+(const Copies& other) const { return {nanos + other.nanos, bytes + other.bytes}; }
};

// Its times are in nanoseconds.
struct Estimate {
  double gpu = 0;
  double migrating = 0;
  double cpu = 0;
  double fetching = 0;
  double bytes = 0;  // What a launch would move.
  bool prefers_gpu = false;
};

// Picks between the device and the CPU for the entries of one plan, and learns from their times. It has no clock.
// Safe from any thread, though a race may lose an observation.
class CostModel {
 public:
  // Moving an array costs once and may gain on every later call, of which nobody knows the number. As in ski rental,
  // it moves when its opportunity cost has reached the price, which at worst doubles that. The price is lower for a
  // loop that has gained on the device before, and higher for an array whose moves have not paid. Updates the accounts.
  Estimate choose(const Rates& rates, const Workload& workload, std::span<Migration> migrations);

  void observe_kernel(const Rates& rates, const Workload& workload, double nanos);
  // The whole of a launch that had no resident array.
  void observe_launch(const Rates& rates, const Workload& workload, double nanos);
  // Likewise for one whose resident arrays were in place. Unless it `has_waited`, its time is without the kernel's.
  void observe_resident_launch(const Rates& rates, Workload workload, bool has_waited, double nanos);
  void observe_cores(const Rates& rates, const Workload& workload, double nanos);

 private:
  // Observed over predicted.
  class Correction {
   public:
    // The first run of some things also compiles and allocates.
    explicit Correction(int to_ignore) : to_ignore_(to_ignore) {}

    double factor() const { return factor_; }
    void observe(double ratio);
    void forget_slowdown();

   private:
    const int to_ignore_;
    std::atomic<int> seen_ = 0;
    std::atomic<double> factor_ = 1;
  };

  void note_refusal(const Estimate& estimate);

  Correction kernel_{0};
  Correction overhead_{1};
  Correction cores_{1};
  std::atomic<double> savings_ = 0;  // The share of its gains on resident arrays that may pay for moving others.
  std::atomic<double> nanos_since_launch_ = 0;  // Spent on the CPU. It is the clock of the next member.
  Backoff retry_{backoffs::kSlowDevice};
};

// A device that drives a display ends a kernel after about two seconds, and is then lost to the process. This is how
// many of the grid's outer iterations one launch can make in the worst case; 0 if even one could take too long.
int64_t trips_within_watchdog(const Rates& rates, const Work& per_point, const analyzer::Grid& grid);

}  // namespace craton::offload
