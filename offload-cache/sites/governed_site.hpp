#pragma once

#include <mutex>

#include "offload-cache/dispatch/nest_runner.hpp"
#include "offload-cache/sites/entry_gate.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// A loop whose entries are timed, offloaded and in place, so that those which would lose are turned away cheaply.
class GovernedSite : public vm::LoopSite {
 public:
  void leave() noexcept final;

 protected:
  GovernedSite(const Targets& targets, const analyzer::Nest& nest);

  // An entry that is too small to look at. Magnitudes are as in vm::LoopSite.
  void refuse(uint32_t magnitude);
  // Whether to look at a new entry of this size. If not, it has been refused.
  bool admits(int64_t size, uint32_t magnitude);
  // Calls `run` under the clock. A resumed call has the size of the latest entry.
  Outcome run_timed(vm::Thread& thread, vm::Slot* slots, std::optional<int64_t> size_of_new_entry);

  virtual Outcome run(vm::Thread& thread, vm::Slot* slots, SiteCall& call) = 0;

  EntryGate gate_{*this};

 private:
  const bool is_governed_;
  Governor governor_;
  std::atomic<int64_t> latest_size_ = 0;

  std::mutex mutex_;  // For what `timed_thread` is running in place.
  SiteCall::Timed timed_rest_;
  int64_t timed_since_ = 0;
};

}  // namespace craton::offload
