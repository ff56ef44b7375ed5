#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "analyzer/admit/streams.hpp"
#include "offload-cache/sites/flat_site.hpp"

namespace craton::offload {

// What streams need of the cache.
struct StreamHost {
  Targets targets;  // Its min_work counts elements.
  std::function<MethodRecord&(const vm::Method&)> record_of;
};

// One call of a terminal operation, and the kernels of the jobs that it has had. Safe from any thread.
class StreamSite {
 public:
  // The call is at `bci` in `caller`, which is `owner` or a lambda in its source.
  StreamSite(const StreamHost& host, const vm::Method& owner, const vm::Method& caller, uint32_t bci);

  // Runs OffloadJob.loop from `unit`, and moves that past the units that it makes. With none to make, it only judges
  // the job: TooLight is a yes, and Interrupted asks for an element to be run first. `continues` is true of a slice
  // that is not its stream's first.
  Outcome run(vm::Thread& thread, vm::Object* job, int32_t& unit, int32_t end, bool continues);

  // Preparing a job takes longer than a short stream does. So a site whose streams keep being left to the JDK skips
  // more and more of them, unless they grow.
  bool skips(int64_t size) { return size / 2 <= latest_size_ && backoff_.is_paused(calls_++); }
  void note_outcome(int64_t size, bool has_gained);

  const vm::Method& caller() const { return caller_; }

  void reject_stage(std::string_view name);
  void reject_source(std::string_view name);
  // For an operation that has no kernel, if the bytecode shows its stream to be parallel.
  void reject_terminal();

 private:
  struct Loop : FlatSite {
    using FlatSite::FlatSite;
    Governor governor;
  };

  analyzer::Source source() const { return {caller_.file(), *caller_.info}; }
  Loop& loop_for(vm::Object* job);
  std::optional<analyzer::StreamVerdict> verdict_from_bytecode() const;
  void reject(const analyzer::Rejected& rejected);
  void publish(const analyzer::Verdict& verdict);
  void announce(const analyzer::StreamVerdict& verdict);

  const StreamHost& host_;
  const vm::Method& owner_;
  const vm::Method& caller_;
  const uint32_t bci_;
  std::atomic<bool> has_rejected_stage_ = false;
  std::atomic<bool> has_rejected_source_ = false;
  std::atomic<int64_t> latest_size_ = 0;
  std::atomic<int64_t> calls_ = 0;  // The clock of the next member.
  Backoff backoff_{backoffs::kRefusedStream};

  std::mutex mutex_;
  std::map<std::pair<const vm::Class*, bool>, Loop> loops_;  // By the job's class, and whether it is tentative.
  std::set<std::string> announced_;
};

}  // namespace craton::offload
