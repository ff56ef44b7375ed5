#include "offload-cache/sites/lazy_site.hpp"

#include <algorithm>

#include "analyzer/explain/source.hpp"
#include "offload-cache/observe/clock.hpp"

namespace craton::offload {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

constexpr int64_t kFewestTrips = 8;
constexpr int64_t kTripsIfUnknown = 64;
constexpr int64_t kMostNanos = int64_t{1} << 40;
// An entry of so many iterations, or one that would repay it alone, is analysed even while the analyses of all sites
// are backing off.
constexpr int64_t kTripsThatCannotWait = 4096;
constinit Backoff analyses(backoffs::kWastedAnalysis);

// Zero if there is a call or a loop in it, and so no telling without a clock.
int64_t nanos_of_one_trip(const ir::Body& body, ir::LoopId id) {
  if (!body.loops[id].children.empty()) return 0;
  int64_t operations = 0;
  for (const ir::BlockId block : body.loops[id].blocks) {
    for (const ir::ValueId value : body.fn.blocks[block].insts) {
      if (body.fn[value].effect() == ir::Effect::Runtime) return 0;
      ++operations;
    }
  }
  return operations;
}

analyzer::Nest locate(const MethodLoop& loop) {
  return analyzer::locate_nest({loop.method.file(), *loop.method.info}, loop.body->fn, loop.body->loops[loop.id]);
}

template <typename T>
T add(std::atomic<T>& counter, T amount) {
  const T sum = counter.load(kRelaxed) + amount;
  counter.store(sum, kRelaxed);
  return sum;
}

}  // namespace

LazySite::LazySite(const Targets& targets, MethodRecord& record, MethodLoop loop)
    : GovernedSite(targets, locate(loop)),
      site_(targets, record, std::move(loop)),
      targets_(targets),
      estimates_(!targets.min_work),
      is_analysed_(targets.is_repeatable),
      nanos_per_trip_(nanos_of_one_trip(*site_.loop().body, site_.loop().id)) {}

LazySite::~LazySite() { delete probe_.load(); }

bool LazySite::enter(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  if (estimates_ && !is_analysed_.load(kRelaxed)) return weigh(thread, slots, resumed);
  if (resumed) return run_timed(thread, slots, std::nullopt) == Outcome::Interrupted;
  if (!estimates_) return run_timed(thread, slots, 0) == Outcome::Interrupted;
  const int64_t trips = likely_trips(thread, slots);
  if (trips < kFewestTrips) {
    refuse(0);
  } else if (admits(trips, 0)) {
    return run_timed(thread, slots, trips) == Outcome::Interrupted;
  }
  note_idle_entry();
  return false;
}

int64_t LazySite::likely_trips(vm::Thread& thread, const vm::Slot* slots) {
  const TripProbe* probe = probe_.load(std::memory_order_acquire);
  if (probe == nullptr) {
    auto made = std::make_unique<const TripProbe>(thread, site_.loop());
    if (probe_.compare_exchange_strong(probe, made.get())) probe = made.release();
  }
  return probe->trips(slots).value_or(kTripsIfUnknown);
}

// Until the loop is analysed: adds up its likely time in the interpreter, to see when an analysis has been earned. It
// times the second iteration of a few entries, since the first also loads and links.
bool LazySite::weigh(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  const int64_t trips = likely_trips(thread, slots);
  if (resumed) {
    const int64_t began = trip_began_.exchange(0, kRelaxed);
    if (began == 0) {
      trip_began_.store(now_nanos(), kRelaxed);
      return true;
    }
    nanos_per_trip_.store(std::max<int64_t>(now_nanos() - began, 1), kRelaxed);
  } else if (trips < kFewestTrips) {
    note_idle_entry();
    return false;
  } else if (const uint32_t entries = add(long_entries_, 1U);
             nanos_per_trip_.load(kRelaxed) == 0 ? entries < 16 : entries == 16 || entries == 256) {
    trip_began_.store(0, kRelaxed);
    return true;
  }
  auto nanos = static_cast<int64_t>(std::min<__int128>(__int128{trips} * nanos_per_trip_, kMostNanos));
  // A loop that keeps running while arrays come back from the device may be what fetches them. So may one beside a loop
  // that has sent them there.
  if (const uint32_t round_trips = targets_.round_trips(); round_trips != round_trips_seen_.load(kRelaxed)) {
    round_trips_seen_.store(round_trips, kRelaxed);
    nanos += static_cast<int64_t>(prices::kAnalysis / 2);
  }
  if (site_.record().migrations.load(kRelaxed) > 0) nanos += static_cast<int64_t>(prices::kAnalysis);
  if (static_cast<double>(add(nanos_offered_, nanos)) >= prices::kAnalysis &&
      (trips >= kTripsThatCannotWait || static_cast<double>(nanos) >= prices::kAnalysis ||
       !analyses.is_paused(now_nanos())) &&
      !NestRunner::is_timing_in_place(now_nanos())) {
    is_analysed_ = true;
    return run_timed(thread, slots, trips) == Outcome::Interrupted;
  }
  note_idle_entry();
  return false;
}

Outcome LazySite::run(vm::Thread& thread, vm::Slot* slots, SiteCall& call) {
  call.likely_nanos_of_trip = static_cast<double>(nanos_per_trip_.load(kRelaxed));
  const Outcome outcome = site_.run(thread, slots, call);
  if (outcome == Outcome::Finished || call.awaits_kernel) is_promising_.store(true, kRelaxed);
  if (!estimates_ || outcome == Outcome::Finished || outcome == Outcome::Interrupted) return outcome;
  if (site_.analysis().is_under_way()) return outcome;
  if (!site_.may_still_run()) {
    if (const double wasted = site_.analysis().take_nanos(); wasted > 0) analyses.lose(wasted, call.began());
    is_promising_.store(false, kRelaxed);
    // Other objects may do better, but each try is another analysis.
    if (call.size < kTripsThatCannotWait) give_up();
  }
  note_idle_entry();
  return outcome;
}

}  // namespace craton::offload
