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
  // False if the loop cannot be a nest, whatever objects it finds.
  static bool may_be_counted(const analyzer::Body& body, ir::LoopId loop);

  LazySite(const Targets& targets, MethodRecord& record, MethodLoop loop);
  ~LazySite() override;

  bool enter(vm::Thread& thread, vm::Slot* slots, bool resumed) override;

 private:
  int64_t likely_trips(vm::Thread& thread, const vm::Slot* slots);
  bool is_worth_a_look(int64_t trips);
  void note_idle_entry();

  FlatSite site_;
  const bool estimates_;
  const int64_t weight_;  // A guess at the operations of one iteration.
  std::atomic<const TripProbe*> probe_ = nullptr;
  // Threads may lose each other's updates to these, which only shifts a guess.
  std::atomic<int64_t> work_offered_ = 0;
  std::atomic<uint32_t> idle_entries_ = 0;
  std::atomic<int64_t> longest_refused_ = 0;
  std::atomic<uint32_t> refusals_ = 0;
  std::atomic<uint32_t> entries_to_skip_ = 0;
  std::atomic<bool> has_run_ = false;
};

}  // namespace craton::offload
