#include "offload-cache/flat/lazy_site.hpp"

#include <algorithm>
#include <bit>

#include "analyzer/source.hpp"
#include "offload-cache/observe/clock.hpp"

namespace craton::offload {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

constexpr int64_t kFewestTrips = 8;
constexpr int64_t kTripsIfUnknown = 64;
constexpr int64_t kMostNanos = int64_t{1} << 40;
// A loop is analysed once its entries add up to this, by the interpreter's pace.
constexpr int64_t kNanosPerAnalysis = 10'000'000;
// Analyses that come to nothing may take this share of the run. Beyond it, only an entry of many iterations gets one.
constexpr int64_t kRunPerWaste = 50;
constexpr int64_t kTripsThatCannotWait = 4096;
// The call to a site is dear in a short loop of compiled code. One that has never run is dropped after this many.
constexpr uint32_t kMostIdleEntries = 5000;
constexpr uint32_t kMostSkips = 1000;

// No analysis is begun before this time, unless it cannot wait.
std::atomic<int64_t> next_analysis = 0;

// Zero if there is a call or a loop in it, and so no telling without a clock.
int64_t nanos_of_one_trip(const analyzer::Body& body, ir::LoopId id) {
  if (!body.loops[id].children.empty()) return 0;
  int64_t operations = 0;
  for (const ir::BlockId block : body.loops[id].blocks) {
    for (const ir::ValueId value : body.fn.blocks[block].insts) {
      if (body.fn[value].op == ir::Op::Bytecode) return 0;
      ++operations;
    }
  }
  return operations;
}

template <typename T>
T add(std::atomic<T>& counter, T amount) {
  const T sum = counter.load(kRelaxed) + amount;
  counter.store(sum, kRelaxed);
  return sum;
}

}  // namespace

LazySite::LazySite(const Targets& targets, MethodRecord& record, MethodLoop loop)
    : site_(targets, record, std::move(loop)),
      estimates_(!targets.min_work),
      nanos_per_trip_(nanos_of_one_trip(*site_.loop().body, site_.loop().id)) {
  const auto& [method, body, id, hints] = site_.loop();
  analyzer::Nest nest = analyzer::locate_nest({*method.holder->file, *method.info}, body->fn, body->loops[id]);
  header_bci = nest.header_bci;
  latch_bcis = std::move(nest.latch_bcis);
}

LazySite::~LazySite() { delete probe_.load(); }

bool LazySite::enter(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  if (estimates_ && !is_analysed_.load(kRelaxed)) return weigh(thread, slots, resumed);
  if (resumed || !estimates_) return site_.run(thread, slots, resumed) == Outcome::Interrupted;
  const int64_t trips = likely_trips(thread, slots);
  if (should_skip(trips)) {
    note_idle_entry();
    return false;
  }
  const Outcome outcome = site_.run(thread, slots, false);
  note_outcome(outcome, trips);
  return outcome == Outcome::Interrupted;
}

int64_t LazySite::likely_trips(vm::Thread& thread, const vm::Slot* slots) {
  const TripProbe* probe = probe_.load(std::memory_order_acquire);
  if (probe == nullptr) {
    auto made = std::make_unique<const TripProbe>(thread, site_.loop());
    if (probe_.compare_exchange_strong(probe, made.get())) probe = made.release();
  }
  return probe->trips(slots).value_or(kTripsIfUnknown);
}

// Times the second iteration of a few entries, since the first also loads and links.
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
  const auto nanos = static_cast<int64_t>(std::min<__int128>(__int128{trips} * nanos_per_trip_, kMostNanos));
  if (add(nanos_offered_, nanos) >= kNanosPerAnalysis &&
      (trips >= kTripsThatCannotWait || now_nanos() >= next_analysis)) {
    return analyse(thread, slots, trips) == Outcome::Interrupted;
  }
  note_idle_entry();
  return false;
}

LazySite::Outcome LazySite::analyse(vm::Thread& thread, vm::Slot* slots, int64_t trips) {
  is_analysed_ = true;
  const int64_t began = now_nanos();
  const Outcome outcome = site_.run(thread, slots, false);
  if (!site_.has_prospects()) next_analysis = began + (now_nanos() - began) * kRunPerWaste;
  note_outcome(outcome, trips);
  return outcome;
}

bool LazySite::should_skip(int64_t trips) {
  if (trips < kFewestTrips) return true;
  if (trips > 2 * longest_refused_.load(kRelaxed) || entries_to_skip_.load(kRelaxed) == 0) return false;
  add(entries_to_skip_, UINT32_MAX);
  return true;
}

void LazySite::note_outcome(Outcome outcome, int64_t trips) {
  if (outcome == Outcome::Finished) has_run_.store(true, kRelaxed);
  if (outcome == Outcome::Finished || outcome == Outcome::Interrupted) return refusals_.store(0, kRelaxed);
  // Light entries add up towards a compile, so they are passed over more slowly.
  const uint32_t refusals = std::min(add(refusals_, 1U), 4 * kMostSkips);
  const uint32_t skips = outcome == Outcome::TooLight ? refusals / 4 : refusals * refusals;
  entries_to_skip_.store(std::min(skips, kMostSkips), kRelaxed);
  longest_refused_.store(std::max(trips, longest_refused_.load(kRelaxed)), kRelaxed);
  if (!site_.has_prospects()) {
    has_run_.store(false, kRelaxed);
    // Other objects may do better, but each try is another analysis.
    if (trips < kTripsThatCannotWait) give_up();
  }
  note_idle_entry();
}

void LazySite::note_idle_entry() {
  if (!has_run_.load(kRelaxed) && add(idle_entries_, 1U) >= kMostIdleEntries) give_up();
}

}  // namespace craton::offload
