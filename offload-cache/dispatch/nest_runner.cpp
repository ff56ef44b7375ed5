#include "offload-cache/dispatch/nest_runner.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "classfile/modified_utf8.hpp"
#include "offload-cache/gpu/launch.hpp"
#include "offload-cache/observe/clock.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "offload-cache/policy/prices.hpp"
#include "offload-cache/verify/reference_run.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

using Outcome = NestRunner::Outcome;
using Stop = Progress::Stop;

// The launches and the visit to the interpreter that an interruption adds. With a fixed threshold, little is asked.
constexpr double kOperationsPerInterruption = 100'000;
constexpr double kOperationsPerForcedInterruption = 2000;
constexpr double kOperationsPerObject = 8;
constexpr double kOperationsPerForcedObject = 0.25;

// A launch that faults is wasted from there on. So the next takes twice as many iterations as that one made, and each
// that ends well doubles it: the waste stays in proportion to the progress.
constexpr int64_t kWholeRange = INT32_MAX;
constexpr int64_t kNarrowestWindow = 64;
// A search starts with a window too, so that an early hit is cheap however long the range is.
constexpr int64_t kFirstWindowOfSearch = 1024;
// Cores tell a fault only to within a group of lanes.
constexpr int64_t kLongestDetour = 64;
// A loop that is timed in place may be left by a throw, and then never reports back.
constexpr int64_t kLongestTimingNanos = 100'000'000;
// If half of the iterations need more than this share of the memory, slices will not help.
constexpr double kMostMemoryOfHalf = 0.95;
// Any loop is parallel over so few iterations that they cannot meet.
constexpr int64_t kShortestPrefix = 4;

// One pass of a thread through a nest, from its entry to its end.
struct Execution {
  const NestRunner* runner = nullptr;
  int64_t window = kWholeRange;  // The most outer iterations for one launch.
  int64_t detour = 1;            // How many the CPU was given after the last fault.
  int64_t left_to_cpu = 0;       // Before the next launch.
  Visit::Timed timed = {};       // Those, if they are being timed,
  int64_t timed_since = 0;       // from this moment.
  bool was_interrupted = false;
  Counters counted = {};
};

// The latest to have been interrupted, since some never resume. To lose one, or to mix two up in a recursion, spoils
// nothing but estimates and counts.
thread_local std::array<Execution, 16> interrupted;
thread_local int64_t timing_in_place_until = 0;

double price_of_interruption(const Targets& targets) {
  return targets.min_work ? kOperationsPerForcedInterruption : kOperationsPerInterruption;
}

}  // namespace

// Takes an execution as far as it goes without the CPU.
class NestRunner::Attempt {
 public:
  Attempt(NestRunner& runner, Execution& execution, const analyzer::Frame& frame, Staging* staging, Visit& visit)
      : runner_(runner),
        execution_(execution),
        frame_(frame),
        staging_(staging),
        visit_(visit),
        placement_(frame, staging, visit, runner.estimates_) {}

  Outcome run() {
    for (bool has_begun = false;; has_begun = true) {
      const int64_t trips = trips_left(frame_);
      if (trips == 0) return has_begun ? Outcome::Finished : Outcome::TooLight;
      visit_.settle();
      const int64_t wanted = std::min({trips, execution_.window, longest_slice_});
      std::optional<Piece> piece = bind(frame_, wanted, true);
      if (!piece) return split(wanted);
      placement_.decide(*piece, avoids_device_);
      if (piece->pick.target == Target::InPlace) {
        if (wanted == trips || wanted == longest_slice_) return leave_in_place(*piece, wanted == trips);
      } else if (const std::optional<Outcome> outcome = launch_as_advised(*piece, wanted == trips)) {
        return *outcome;
      } else if (trips_made_ == trips) {
        return Outcome::Finished;
      }
      if (piece->pick.target == Target::InPlace || trips_made_ == wanted) {
        execution_.window = std::max(execution_.window, 2 * wanted);
      }
      if (replay != nullptr) return Outcome::Interrupted;
    }
  }

  // Set if a launch was only a rehearsal. The frame is then as it was, and the outcome applies after the replay.
  std::unique_ptr<Replay> replay;

 private:
  const std::string& title() const { return runner_.method_.title(); }

  int64_t trips_left(const analyzer::Frame& frame) const {
    const std::optional<analyzer::Grid> grid = analyzer::measure(runner_.choices_.front().plan, frame);
    return grid ? grid->trips[0] : 0;
  }

  std::optional<Piece> bind(const analyzer::Frame& frame, int64_t trips, bool explains = false) {
    for (Choice& choice : runner_.choices_) {
      Result<analyzer::Binding> binding = analyzer::bind_plan(choice.plan, frame, trips);
      if (binding && staging_ != nullptr) {
        if (Result<void> inspected = staging_->inspect(*binding); !inspected) binding = inspected.error();
      }
      if (binding) return Piece{&choice, *std::move(binding)};
      if (!explains) continue;
      kDetails.log(LogLevel::Debug, "{} fails a guard: {}", title(), binding.error().message);
      failed_guard_ = binding.error().message;
    }
    return std::nullopt;
  }

  // Of fewer than `too_many` iterations. It gallops, so that a loop which has no such prefix costs little.
  int64_t longest_prefix(const analyzer::Frame& frame, int64_t too_many) {
    int64_t holds = 0;
    while (too_many - holds > 1) {
      const int64_t tried = std::min(std::max<int64_t>(2 * holds, 2), std::midpoint(holds, too_many));
      (bind(frame, tried) ? holds : too_many) = tried;
    }
    return holds;
  }

  std::optional<Piece> worthy_prefix(const analyzer::Frame& frame, int64_t trips) {
    std::optional<Piece> piece = trips >= kShortestPrefix ? bind(frame, trips) : std::nullopt;
    if (piece) placement_.decide(*piece, avoids_device_);
    return piece && piece->pick.target != Target::InPlace ? piece : std::nullopt;
  }

  bool gains_after(int64_t skipped) {
    std::vector<uint64_t> slots(frame_.slots.begin(), frame_.slots.end());
    analyzer::Frame later = frame_;
    later.slots = slots;
    if (skipped >= trips_left(frame_)) return false;
    analyzer::advance(runner_.choices_.front().plan, later, skipped, {});
    return worthy_prefix(later, longest_prefix(later, trips_left(later) + 1)).has_value();
  }

  // The guards fail for `trips` iterations. If one of those is to blame, the ones before and after it may still pass.
  Outcome split(int64_t trips) {
    if (!runner_.splits_.is_spent()) {
      runner_.splits_.spend(operations_to_resume());
      execution_.was_interrupted = true;
      const int64_t prefix = longest_prefix(frame_, trips);
      if (std::optional<Piece> piece = worthy_prefix(frame_, prefix)) {
        count_once(&Counters::splits);
        kDetails.log(LogLevel::Debug, "{} runs {} of {} iterations, for which its guards hold", title(), prefix, trips);
        return launch_in_blocks(*piece).value_or(Outcome::Interrupted);
      }
      if (gains_after(prefix + 1)) {
        count_once(&Counters::splits);
        execution_.left_to_cpu = prefix;
        return Outcome::Interrupted;
      }
    }
    if (execution_.counted.splits == 0) count_once(&Counters::guard_failures);
    fall_back(causes::failed_guard(failed_guard_));
    return Outcome::Declined;
  }

  double staging_operations(const analyzer::Binding& binding) const {
    return staging_ != nullptr ? staging_->copies(binding).nanos / prices::kCompiledOperation : 0;
  }

  // It grows with the whole range, however little is left.
  double operations_to_resume() const {
    if (staging_ == nullptr) return 0;
    return static_cast<double>(staging_->objects_found()) *
           (runner_.estimates_ ? kOperationsPerObject : kOperationsPerForcedObject);
  }

  void fall_back(const Cause& cause) { runner_.ledger_.add_fallback(cause, visit_.lap()); }

  Outcome leave_in_place(const Piece& piece, bool is_all_left) {
    placement_.time_rest(piece, is_all_left);
    if (operations_ > 0 || avoids_device_) return Outcome::Finished;
    fall_back(piece.cause);
    return Outcome::TooLight;
  }

  std::optional<Outcome> launch_as_advised(Piece& piece, bool is_all_left) {
    using enum Governor::Advice::Action;
    const Governor::Advice::Action action = placement_.consult_governor(piece, is_all_left);
    if (action == Launch) return launch_in_blocks(piece);
    if (action == Stay) return leave_in_place(piece, is_all_left);
    execution_.left_to_cpu = piece.trips() - 1;
    // After a loss it only waits for its next try, and the loops within may do better.
    if (!piece.cause.is_passing) return Outcome::Interrupted;
    using enum Governor::Sample;
    execution_.timed = {piece.is_uniform() ? Steps : StepsOfUnevenLoop, piece.operations()};
    execution_.timed_since = now_nanos();
    timing_in_place_until = execution_.timed_since + kLongestTimingNanos;
    return Outcome::Interrupted;
  }

  Progress make(const Piece& piece, const analyzer::Frame& frame, const analyzer::Binding& binding) {
    Choice& choice = *piece.choice;
    const bool on_device = piece.pick.target == Target::Device;
    const timeline::Span span(on_device ? "launch" : "run on cores", runner_.ledger_.name());
    if (!on_device) {
      for (const analyzer::Buffer& buffer : binding.buffers) Residency::fetch(buffer);
    }
    const int64_t start = now_nanos();
    Progress progress = !on_device                   ? choice.on_cores->run(frame, binding)
                        : &binding == &piece.binding ? choice.on_device->run(frame, binding, piece.pick.manner)
                                                     : choice.on_device->run(frame, binding, {});
    const int64_t nanos = now_nanos() - start;
    kernel_nanos_ = static_cast<double>(nanos);
    if (progress.stop == Stop::Finished) choice.chooser->observe(piece.pick, static_cast<double>(nanos));
    if (progress.outer_trips > 0) analyzer::advance(choice.plan, frame, progress.outer_trips, progress.partials);
    return progress;
  }

  Progress rehearse(const Piece& piece) try {
    auto rehearsal = std::make_unique<Rehearsal>(piece.choice->plan, frame_, piece.binding);
    Progress progress = make(piece, rehearsal->frame(), rehearsal->binding());
    const Replay::Subject subject = {*runner_.cross_check_, runner_.method_, runner_.where_,
                                     piece.pick.target == Target::Device};
    if (progress.outer_trips > 0)
      replay = std::make_unique<Replay>(subject, std::move(rehearsal), progress.outer_trips);
    return progress;
  } catch (const std::bad_alloc&) {
    return {.stop = Stop::Failed, .cause = "there is no memory for a rehearsal"};
  }

  // There is no outcome yet if it made them all, or if the rest is worth another try.
  std::optional<Outcome> launch(const Piece& piece) {
    const auto& [choice, binding, pick, cause] = piece;
    const bool on_device = pick.target == Target::Device;
    if (on_device) {
      if (bytes_on_device(binding) > choice->on_device->room()) return make_room(piece, "the device is too small");
      kDetails.log(LogLevel::Debug, "{} launches {} points in {}-D", title(), binding.grid.points,
                   choice->plan.dimensions);
    }
    runner_.ledger_.inspection_nanos += visit_.lap();
    visit_.has_launched = true;
    const Progress progress = stage_and_make(piece);
    visit_.lap();
    const bool has_run = progress.stop <= Stop::Faulted || progress.outer_trips > 0;
    if (has_run && count_once(on_device ? &Counters::gpu_launches : &Counters::cpu_parallel_runs)) {
      ++(on_device ? runner_.ledger_.on_gpu : runner_.ledger_.on_cores).calls;
    }
    execution_.was_interrupted |= progress.stop >= Stop::Faulted;
    trips_made_ += progress.outer_trips;
    const double share = static_cast<double>(progress.outer_trips) / static_cast<double>(piece.trips());
    const double operations = share * choice->work.operations(binding);
    for (DeoptBudget* budget : {&runner_.faults_, &runner_.splits_}) {
      budget->earn(operations, !execution_.was_interrupted);
    }
    operations_ += operations;
    placement_.charge_run(piece, operations, kernel_nanos_);
    switch (progress.stop) {
      case Stop::Finished: return std::nullopt;
      case Stop::LeftEarly: return Outcome::Finished;
      case Stop::Faulted: return recover(binding, progress.outer_trips);
      case Stop::NoRoom: return progress.outer_trips > 0 ? std::nullopt : make_room(piece, progress.cause);
      case Stop::TooLong:
        if (progress.most_trips == 0) return give_up_target(true, progress.cause);
        longest_slice_ = progress.most_trips;
        return std::nullopt;
      case Stop::Failed: return give_up_target(on_device, progress.cause);
      case Stop::Collided: break;
    }
    charge(choice->work.operations(binding));
    return give_up_target(false, "two iterations store to one element");
  }

  Progress stage_and_make(const Piece& piece) {
    const auto stage = [&](const char* activity, void (Staging::*copy)(const analyzer::Binding&)) {
      if (staging_ == nullptr) return;
      const timeline::Span span(activity, runner_.ledger_.name());
      const ScopedTimer timer(runner_.ledger_.copy_nanos, runner_.ledger_.is_shown());
      (staging_->*copy)(piece.binding);
    };
    stage("gather objects for", &Staging::load);
    if (runner_.cross_check_ != nullptr) return rehearse(piece);
    Progress progress = make(piece, frame_, piece.binding);
    stage("scatter objects for", &Staging::store);
    return progress;
  }

  // A slice's binding covers whatever its iterations read, halos included.
  std::optional<Outcome> make_room(const Piece& piece, std::string_view cause) {
    if (piece.trips() > 1) {
      longest_slice_ = (piece.trips() + 1) / 2;
      const double half = bytes_on_device(analyzer::bind_prefix(piece.choice->plan, frame_, longest_slice_));
      if (half <= kMostMemoryOfHalf * static_cast<double>(bytes_on_device(piece.binding))) return std::nullopt;
    }
    runner_.gpu_->note_failure(title(), cause);
    return give_up_target(true, cause);
  }

  // What the device could not do, the cores still may.
  std::optional<Outcome> give_up_target(bool is_device, std::string_view cause) {
    count_once(&Counters::deopts);
    fall_back({cause.empty() ? "the kernel could not go on" : cause});
    if (!is_device) return Outcome::Declined;
    avoids_device_ = true;
    longest_slice_ = kWholeRange;
    return std::nullopt;
  }

  void charge(double operations) {
    if (!runner_.faults_.spend(operations)) return;
    runner_.method_.count({.retired = 1});
    fall_back(causes::kRetired);
    kDecisions.log(LogLevel::Info, "gpu retired: {} -> a loop needs the CPU too often, and now runs in place", title());
  }

  int64_t trips_per_block(const Piece& piece) const {
    if (runner_.cross_check_ != nullptr) return piece.trips();
    const CopyPlanner planner = placement_.copies_for(piece);
    const int64_t meanwhile = piece.pick.trips_meanwhile;
    return std::min(meanwhile > 0 ? meanwhile : planner.trips_within_caches(piece.binding),
                    planner.trips_within_limit(piece.binding).value_or(piece.trips()));
  }

  // Each block is committed before the next begins, so its copies stay in the cache from the gather to the scatter.
  // One that only bridges the device's start ends after its first block.
  std::optional<Outcome> launch_in_blocks(const Piece& piece) {
    placement_.await_kernel(piece);
    trips_made_ = 0;
    const int64_t block = trips_per_block(piece);
    if (block >= piece.trips()) return launch(piece);
    while (trips_made_ < piece.trips()) {
      // The objects have been inspected for the whole piece.
      const int64_t trips = std::min(block, piece.trips() - trips_made_);
      Result<analyzer::Binding> binding = analyzer::bind_plan(piece.choice->plan, frame_, trips);
      if (!binding) return Outcome::Declined;
      const int64_t wanted = trips_made_ + trips;
      const std::optional<Outcome> outcome = launch({piece.choice, *std::move(binding), {piece.pick.target}});
      if (outcome || trips_made_ < wanted || piece.pick.trips_meanwhile > 0) return outcome;
    }
    return std::nullopt;
  }

  Outcome recover(const analyzer::Binding& binding, int64_t trips_made) {
    if (count_once(&Counters::deopts)) fall_back(causes::kFaulted);
    // Copies are made again after each fault, and those of a scatter do not shrink with the window.
    const double copies = static_cast<double>(bytes_moved(binding)) / sizeof(uint64_t);
    charge(copies + operations_to_resume() + (runner_.estimates_ ? staging_operations(binding) : 0));
    if (runner_.is_retired()) return Outcome::Declined;
    const bool is_stuck = trips_made == 0 && execution_.window != kWholeRange;
    execution_.detour = is_stuck ? std::min(4 * execution_.detour, kLongestDetour) : 1;
    execution_.left_to_cpu = execution_.detour - 1;
    execution_.window = std::max(2 * trips_made, kNarrowestWindow);
    return Outcome::Interrupted;
  }

  // Says whether this was the execution's first.
  bool count_once(uint64_t Counters::* counter) {
    if (std::exchange(execution_.counted.*counter, 1) != 0) return false;
    Counters one;
    one.*counter = 1;
    runner_.method_.count(one);
    return true;
  }

  NestRunner& runner_;
  Execution& execution_;
  const analyzer::Frame& frame_;
  Staging* const staging_;
  Visit& visit_;
  const Placement placement_;
  double kernel_nanos_ = 0;              // Of the latest launch.
  double operations_ = 0;                // Of the iterations that it has made.
  int64_t trips_made_ = 0;               // Of the latest piece.
  int64_t longest_slice_ = kWholeRange;  // That the device has room and time for.
  bool avoids_device_ = false;
  std::string failed_guard_;
};

NestRunner::NestRunner(const Targets& targets, MethodRecord& method, const std::vector<analyzer::KernelPlan>& plans,
                       std::string_view where)
    : gpu_(targets.gpu),
      estimates_(!targets.min_work),
      cross_check_(targets.cross_check),
      method_(method),
      where_(classfile::to_standard_utf8(where)),
      ledger_(targets.statistics.ledger_for(method.short_title(), where_)),
      faults_(price_of_interruption(targets)),
      splits_(price_of_interruption(targets)) {
  for (const analyzer::KernelPlan& each : plans) {
    auto& [plan, work, on_cores, on_device, chooser] = choices_.emplace_back(each);
    if (targets.cores != nullptr) on_cores.emplace(*targets.cores, method, ledger_, plan, work, targets.min_work);
    const DevicePlan::Subject subject = {method, ledger_, plan, work, on_cores ? &*on_cores : nullptr};
    if (targets.gpu != nullptr) on_device.emplace(*targets.gpu, targets.files, subject, targets.is_repeatable);
    chooser.emplace(targets.gpu, on_device ? &*on_device : nullptr, subject,
                    TargetChooser::Policy{targets.min_work, !targets.is_repeatable});
  }
}

int64_t NestRunner::count_points(const analyzer::Frame& frame) const {
  const std::optional<analyzer::Grid> grid = analyzer::measure(choices_.front().plan, frame);
  return grid ? grid->points : 0;
}

bool NestRunner::may_repay(int64_t points, double nanos, Visit& visit) {
  const std::optional<double> operations = choices_.front().work.operations_of(points);
  if (!estimates_ || !operations || nanos < nanos_in_place(visit.governor, *operations)) return true;
  ledger_.add_fallback(causes::kDearInspection, visit.lap());
  return false;
}

bool NestRunner::is_timing_in_place(int64_t now) { return now < timing_in_place_until; }

bool NestRunner::warm_up() { return gpu_ == nullptr || choices_.front().on_device->kernels().general() != nullptr; }

bool NestRunner::leaves_next_to_cpu() {
  auto* const known = std::ranges::find(interrupted, this, &Execution::runner);
  if (known == interrupted.end() || known->left_to_cpu == 0) return false;
  --known->left_to_cpu;
  return true;
}

Outcome NestRunner::run(vm::Thread& thread, const analyzer::Frame& frame, Staging* staging, Visit& visit) {
  const bool resumed = visit.is_resumed;
  if (is_retired()) return Outcome::Declined;
  if (resumed && leaves_next_to_cpu()) return Outcome::Interrupted;
  Execution execution = {this, choices_.front().plan.may_leave ? kFirstWindowOfSearch : kWholeRange};
  if (auto* const known = std::ranges::find(interrupted, this, &Execution::runner); known != interrupted.end()) {
    if (resumed) execution = *known;
    *std::shift_left(known, interrupted.end(), 1) = {};
  }
  if (const Visit::Timed steps = std::exchange(execution.timed, {}); steps.operations > 0) {
    timing_in_place_until = 0;
    visit.record_steps(steps, execution.timed_since);
  }
  const vm::SafeRegion region(thread);
  Attempt attempt(*this, execution, frame, staging, visit);
  const Outcome outcome = attempt.run();
  if (outcome == Outcome::Interrupted) {
    std::shift_right(interrupted.begin(), interrupted.end(), 1);
    interrupted.front() = execution;
  }
  if (attempt.replay == nullptr) return outcome;
  Replay::begin(std::move(attempt.replay), thread, outcome);
  return Outcome::Interrupted;
}

}  // namespace craton::offload
