#include "offload-cache/flat/lazy_site.hpp"

#include <algorithm>

#include "analyzer/source.hpp"

namespace craton::offload {
namespace {

using Outcome = NestRunner::Outcome;
constexpr auto kRelaxed = std::memory_order_relaxed;

constexpr int64_t kFewestTrips = 8;
constexpr int64_t kTripsIfUnknown = 64;
constexpr int64_t kTripsOfInnerLoop = 64;
constexpr int64_t kOperationsOfCall = 100;
// Flattening a loop takes about as long as this many operations in place.
constexpr int64_t kOperationsPerAnalysis = 200'000;
// The call to a site is dear in a short loop of compiled code. One that has never run is dropped after this many.
constexpr uint32_t kMostIdleEntries = 5000;
constexpr uint32_t kMostSkips = 1000;

int64_t weight_of(const analyzer::Body& body, ir::LoopId id) {
  int64_t weight = 0;
  for (const ir::BlockId block : body.loops[id].blocks) {
    const uint32_t depth = std::min(body.loops[body.loops.innermost(block)].depth - body.loops[id].depth, 2U);
    const int64_t times = depth == 0 ? 1 : depth == 1 ? kTripsOfInnerLoop : kTripsOfInnerLoop * kTripsOfInnerLoop;
    for (const ir::ValueId value : body.fn.blocks[block].insts) {
      const ir::Inst& inst = body.fn[value];
      weight += times * (inst.op == ir::Op::Bytecode && inst.operands.size() > 1 ? kOperationsOfCall : 1);
    }
  }
  return weight;
}

template <typename T>
T add(std::atomic<T>& counter, T amount) {
  const T sum = counter.load(kRelaxed) + amount;
  counter.store(sum, kRelaxed);
  return sum;
}

}  // namespace

bool LazySite::may_be_counted(const analyzer::Body& body, ir::LoopId loop) {
  const auto is_reference = [&](ir::ValueId phi) { return body.fn[phi].type == ir::Type::Ref; };
  const auto is_jump = [&](ir::BlockId latch) { return body.fn.terminator(latch).op != ir::Op::Try; };
  return std::ranges::none_of(body.fn.phis(body.loops[loop].header), is_reference) &&
         std::ranges::any_of(body.loops[loop].latches, is_jump);
}

LazySite::LazySite(const Targets& targets, MethodRecord& record, MethodLoop loop)
    : site_(targets, record, std::move(loop)),
      estimates_(!targets.min_work),
      weight_(weight_of(*site_.loop().body, site_.loop().id)) {
  const auto& [method, body, id, hints] = site_.loop();
  analyzer::Nest nest = analyzer::locate_nest({*method.holder->file, *method.info}, body->fn, body->loops[id]);
  header_bci = nest.header_bci;
  latch_bcis = std::move(nest.latch_bcis);
}

LazySite::~LazySite() { delete probe_.load(); }

int64_t LazySite::likely_trips(vm::Thread& thread, const vm::Slot* slots) {
  const TripProbe* probe = probe_.load(std::memory_order_acquire);
  if (probe == nullptr) {
    auto made = std::make_unique<const TripProbe>(thread, site_.loop());
    if (probe_.compare_exchange_strong(probe, made.get())) probe = made.release();
  }
  return probe->trips(slots).value_or(kTripsIfUnknown);
}

bool LazySite::is_worth_a_look(int64_t trips) {
  if (trips < kFewestTrips) return false;
  if (work_offered_.load(kRelaxed) < kOperationsPerAnalysis) {
    return add(work_offered_, std::min(trips, kOperationsPerAnalysis) * weight_) >= kOperationsPerAnalysis;
  }
  if (trips > 2 * longest_refused_.load(kRelaxed) || entries_to_skip_.load(kRelaxed) == 0) return true;
  add(entries_to_skip_, UINT32_MAX);
  return false;
}

void LazySite::note_idle_entry() {
  if (!has_run_.load(kRelaxed) && add(idle_entries_, 1U) >= kMostIdleEntries) give_up();
}

bool LazySite::enter(vm::Thread& thread, vm::Slot* slots, bool resumed) {
  if (resumed || !estimates_) return site_.run(thread, slots, resumed) == Outcome::Interrupted;
  const int64_t trips = likely_trips(thread, slots);
  if (!is_worth_a_look(trips)) {
    note_idle_entry();
    return false;
  }
  const Outcome outcome = site_.run(thread, slots, false);
  if (outcome == Outcome::Finished || outcome == Outcome::Interrupted) {
    has_run_.store(outcome == Outcome::Finished || has_run_.load(kRelaxed), kRelaxed);
    refusals_.store(0, kRelaxed);
    return outcome == Outcome::Interrupted;
  }
  // Light entries add up towards a compile, so they are passed over more slowly.
  const uint32_t refusals = std::min(add(refusals_, 1U), 4 * kMostSkips);
  entries_to_skip_.store(std::min(outcome == Outcome::TooLight ? refusals / 4 : refusals * refusals / 4, kMostSkips),
                         kRelaxed);
  longest_refused_.store(std::max(trips, longest_refused_.load(kRelaxed)), kRelaxed);
  if (!site_.has_prospects()) has_run_.store(false, kRelaxed);
  note_idle_entry();
  return false;
}

}  // namespace craton::offload
