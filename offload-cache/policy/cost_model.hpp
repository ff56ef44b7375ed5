#pragma once

#include <atomic>
#include <span>

#include "offload-cache/policy/rates.hpp"

namespace craton::offload {

// What one entry to a nest asks of any target.
struct Demand {
  double points = 1;
  double operations = 0;
  double bytes_touched = 0;
  double bytes_copied = 0;  // On every launch, for the arrays that cannot be resident.
  bool waits = false;       // The host needs something back before it can go on.
  int cores = 0;            // That could share it; 0 if the CPU would run it in place.
  bool is_interpreted = false;
  double double_operations = 0;  // Among `operations`.
};

// An array of that entry which is, or could become, resident.
struct Stake {
  double bytes_to_settle = 0;  // What must go to the device first, and what will newly have to come back.
  double bytes_to_fetch = 0;   // What must come back before the CPU could run it.
  // The nanoseconds lost so far by leaving it on the host; below zero, by leaving it on the device.
  double regret = 0;
};

// In nanoseconds, but for the last.
struct Estimate {
  double gpu = 0;
  double settling = 0;
  double cpu = 0;
  double fetching = 0;
  double bytes = 0;  // What a launch would move.
  bool prefers_gpu = false;
};

// Picks between the device and the CPU for the entries of one plan, and learns from their times. It has no clock.
// Safe from any thread, though a race may lose an observation.
class CostModel {
 public:
  // To move an array costs once and may gain on every later call, and nobody knows how many there will be. So it moves
  // when what was lost by not moving it has reached the price, which at worst doubles that. Updates the regrets.
  Estimate choose(const Rates& rates, const Demand& demand, std::span<Stake> stakes);

  void observe_kernel(const Rates& rates, const Demand& demand, double nanos);
  // The whole of a launch that had no resident array.
  void observe_launch(const Rates& rates, const Demand& demand, double nanos);
  void observe_cores(const Rates& rates, const Demand& demand, double nanos);

 private:
  // Observed over predicted.
  class Correction {
   public:
    // The first run of some things also compiles and allocates.
    explicit Correction(int to_ignore) : to_ignore_(to_ignore) {}

    double factor() const { return factor_; }
    void observe(double ratio);
    void doubt();

   private:
    const int to_ignore_;
    std::atomic<int> seen_ = 0;
    std::atomic<double> factor_ = 1;
  };

  void note_refusal(const Estimate& estimate);

  Correction kernel_{0};
  Correction overhead_{1};
  Correction cores_{1};
  std::atomic<double> nanos_since_launch_ = 0;
};

}  // namespace craton::offload
