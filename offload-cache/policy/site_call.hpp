#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "offload-cache/observe/clock.hpp"
#include "offload-cache/policy/governor.hpp"

namespace craton::offload {

// One call of a loop's site. It charges all of its wall time to the loop's governor, as part of a run or as waste.
class SiteCall {
 public:
  // Iterations that run in place under the clock.
  struct Timed {
    Governor::Sample kind = Governor::Sample::Steps;
    double operations = 0;
  };

  // Without a governor no choice depends on the clock. `size` is as Governor::admits takes it.
  SiteCall(Governor* governor, int64_t size, bool is_resumed)
      : governor(governor), size(size), is_resumed(is_resumed), began_(now_nanos()) {}

  int64_t began() const { return began_; }
  bool is_whole_entry() const { return !is_resumed && !has_launched; }
  // Since the call began, or this was last asked.
  int64_t lap();
  // Drops the time since the last charge, which went into something that happens once: a compile, an analysis.
  void drop_uncharged_time();
  double uncharged_nanos() const { return static_cast<double>(now_nanos() - charged_until_); }
  // A kernel has made these operations. `kernel_nanos` is as in Governor::Run.
  void charge_run(double operations, double kernel_nanos);
  // Reports those operations to the governor, with all the time since the last charge.
  void flush_run();
  // The iterations that have run in place since that moment, until this call.
  void record_steps(const Timed& steps, int64_t since) const;
  void end();

  Governor* const governor;
  const int64_t size;
  const bool is_resumed;
  bool is_in_loop = false;     // It comes from a loop's header, so the loop can be timed in place.
  bool awaits_kernel = false;  // The entry is worth one, which is not compiled yet.
  bool lacks_memory = false;   // For the copies that the entry would need.
  bool has_launched = false;
  bool is_charged = true;           // If not, what is left of its time is no waste.
  double likely_nanos_of_trip = 0;  // In the interpreter, if one has been timed there.
  std::optional<Timed> rest;        // What is left of the entry, if that should be timed.

 private:
  const int64_t began_;
  int64_t lap_began_ = began_;
  int64_t charged_until_ = began_;
  std::optional<Governor::Run> run_;
};

}  // namespace craton::offload
