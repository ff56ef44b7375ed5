#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "offload-cache/dispatch/placement.hpp"
#include "offload-cache/policy/backoff.hpp"

namespace craton::offload {

class CrossCheck;

// Where nests can run, other than in place.
struct Targets {
  Gpu* gpu;  // Either may be null.
  Cores* cores;
  const OutputFiles& files;
  Statistics& statistics;
  std::optional<uint64_t> min_work;
  bool is_repeatable;                 // As in Options.
  CrossCheck* cross_check = nullptr;  // Set under --gpu-verify.

  // Whether loops are timed, and kept in place where offload loses.
  bool is_governed() const { return !min_work && !is_repeatable && cross_check == nullptr; }
};

// Decides by which of a nest's plans its iterations run, on which target, and how many at a time. Safe from any thread.
class NestRunner {
 public:
  enum class Outcome : uint8_t {
    TooLight,     // No target would gain.
    Declined,     // A guard or a target has failed, or the nest is retired. Some iterations may have been made.
    Finished,     // Whatever is left is the CPU's.
    Interrupted,  // Let the CPU run one iteration, and offer the rest again as `resumed`.
  };

  // The plans must outlive it. `where` is the loop's place in the source, for messages.
  NestRunner(const Targets& targets, MethodRecord& method, const std::vector<analyzer::KernelPlan>& plans,
             std::string_view where = {});

  // The iterations that the frame has left, in all parallel loops. It checks no guard.
  int64_t count_points(const analyzer::Frame& frame) const;
  // Whether so many are enough for any target.
  bool is_large(int64_t points) const { return points > 0 && choices_.front().chooser->may_gain(points); }
  // Whether they take long enough in place to be worth an inspection of this length.
  bool may_repay(int64_t points, double nanos, Visit& visit);
  // It has been interrupted so often that it will never run again.
  bool is_retired() const { return faults_.is_spent(); }

  // Whether this thread is running a loop in place to time it. The loops within that one must then stay in place too.
  static bool is_timing_in_place(int64_t now);

  // For a caller whose frame is dear to make: if this is true, it stands for a resumed `run` that was Interrupted.
  bool leaves_next_to_cpu();

  // Compiles the device's kernel that an entry is most likely to need, and says whether that leaves none to compile.
  bool warm_up();

  // Advances the frame past the iterations that it makes. Call it outside a SafeRegion. `staging` is null if the plans
  // work on the heap itself. A resumed call needs no `is_large` first. Under --gpu-verify it only rehearses, and the
  // caller must see to the Replay.
  Outcome run(vm::Thread& thread, const analyzer::Frame& frame, Staging* staging, Visit& visit);

  Ledger& ledger() const { return ledger_; }

 private:
  class Attempt;

  Gpu* const gpu_;
  const bool estimates_;
  CrossCheck* const cross_check_;
  MethodRecord& method_;
  const std::string where_;
  Ledger& ledger_;
  std::deque<Choice> choices_;  // One for each plan.
  DeoptBudget faults_;
  DeoptBudget splits_;  // For the guards that hold only on a part of the range.
};

}  // namespace craton::offload
