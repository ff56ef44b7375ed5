#pragma once

#include <atomic>

#include "offload-cache/flat/flat_site.hpp"
#include "offload-cache/flat/trip_probe.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// Under AUTO nearly every loop is a candidate, and few are worth analysing. This hands a FlatSite only the entries that
// look long, and stops being asked about a loop that never is.
class LazySite final : public vm::LoopSite {
 public:
  LazySite(const Targets& targets, MethodRecord& record, MethodLoop loop);
  ~LazySite() override;

  bool enter(vm::Thread& thread, vm::Slot* slots, bool resumed) override;

 private:
  using Outcome = NestRunner::Outcome;

  int64_t likely_trips(vm::Thread& thread, const vm::Slot* slots);
  bool weigh(vm::Thread& thread, vm::Slot* slots, bool resumed);
  Outcome analyse(vm::Thread& thread, vm::Slot* slots, int64_t trips);
  bool should_skip(int64_t trips);
  void note_outcome(Outcome outcome, int64_t trips);
  void note_idle_entry();

  FlatSite site_;
  const bool estimates_;
  std::atomic<const TripProbe*> probe_ = nullptr;
  std::atomic<bool> is_analysed_ = false;

  // Threads may lose each other's updates to the rest, which only shifts a guess.
  std::atomic<int64_t> nanos_per_trip_;
  std::atomic<int64_t> nanos_offered_ = 0;
  std::atomic<int64_t> trip_began_ = 0;  // Of the iteration that is being timed.
  std::atomic<uint32_t> long_entries_ = 0;
  std::atomic<uint32_t> idle_entries_ = 0;
  std::atomic<int64_t> longest_refused_ = 0;
  std::atomic<uint32_t> refusals_ = 0;
  std::atomic<uint32_t> entries_to_skip_ = 0;
  std::atomic<bool> has_run_ = false;
};

}  // namespace craton::offload
