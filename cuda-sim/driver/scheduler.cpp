#include "cuda-sim/driver/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "cuda-sim/driver/statistics.hpp"

namespace craton::sim {

bool Clock::covers(const Clock& other) const {
  for (size_t stream = 0; stream < other.counts_.size(); ++stream) {
    if (other.counts_[stream] != 0 && !covers(Ticket{stream, other.counts_[stream]})) return false;
  }
  return true;
}

void Clock::join(const Clock& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (size_t i = 0; i < other.counts_.size(); ++i) counts_[i] = std::max(counts_[i], other.counts_[i]);
}

Ticket Clock::advance(size_t stream) {
  counts_.resize(std::max(counts_.size(), stream + 1));
  return {stream, ++counts_[stream]};
}

void Scheduler::submit(size_t stream, Clock& clock, Work work) {
  clock.join(host_);
  Ticket ticket = clock.advance(stream);
  pending_.push_back({std::move(work), ticket, clock});
  if (eager_) run_covered_by(clock);
}

void Scheduler::run_covered_by(const Clock& clock) {
  for (auto work = pending_.begin(); work != pending_.end();) {
    if (!clock.covers(work->ticket)) {
      ++work;
      continue;
    }
    try {
      for (const Footprint& footprint : work->work.run()) record(*work, footprint);
    } catch (const Failure& failure) {
      report_violation(work->work.name, failure.what());
      return fail(is_sticky(failure.code) ? failure.code : CUDA_ERROR_LAUNCH_FAILED);
    } catch (const std::bad_alloc&) {
      print_line(work->work.name, "the host is out of memory");
      return fail(CUDA_ERROR_LAUNCH_FAILED);
    }
    work = pending_.erase(work);
  }
}

void Scheduler::record(const Pending& work, const Footprint& footprint) {
  for (const Use& use : uses_) {
    if (!use.footprint.conflicts(footprint) || work.clock.covers(use.ticket)) continue;
    violate(CUDA_ERROR_LAUNCH_FAILED, "unordered use across streams: nothing orders it with {}, and both use {:#x}",
            use.name, std::max(use.footprint.range.begin, footprint.range.begin));
  }
  std::erase_if(uses_, [&](const Use& use) {
    return use.ticket.stream == work.ticket.stream && use.footprint.kind == footprint.kind &&
           footprint.range.contains(use.footprint.range);
  });
  uses_.push_back({footprint, work.ticket, work.work.name});
}

void Scheduler::wait(const Clock& clock) {
  run_covered_by(clock);
  require_no_error();
  host_.join(clock);
  std::erase_if(uses_, [&](const Use& use) {
    return host_.covers(use.ticket) &&
           std::ranges::all_of(pending_, [&](const Pending& work) { return work.clock.covers(use.ticket); });
  });
}

bool Scheduler::poll(const Clock& clock) {
  bool is_ready = true;
  for (Pending& work : pending_) {
    if (clock.covers(work.ticket)) is_ready &= std::exchange(work.was_polled, true);
  }
  if (is_ready) wait(clock);
  return is_ready;
}

void Scheduler::require_no_error() const {
  if (error_ != CUDA_SUCCESS) throw Failure(error_);
}

void Scheduler::fail(CUresult sticky_error) {
  if (error_ == CUDA_SUCCESS) error_ = sticky_error;
  pending_.clear();
  uses_.clear();
}

const Scheduler::Pending* Scheduler::find_pending_user(Range range) const {
  for (const Pending& pending : pending_) {
    if (std::ranges::any_of(pending.work.operands, [&](Range other) { return other.overlaps(range); })) return &pending;
  }
  return nullptr;
}

bool Scheduler::may_read_later(Range range) const {
  return find_pending_user(range) != nullptr ||
         std::ranges::any_of(pending_, [](const Pending& pending) { return pending.work.is_host_function; });
}

void Scheduler::require_unused(Range range) const {
  auto refuse = [&](const std::string& user) {
    violate(CUDA_ERROR_ILLEGAL_STATE, "{:#x} is in use by {}, which nobody has waited for", range.begin, user);
  };
  if (const Pending* pending = find_pending_user(range)) refuse(pending->work.name);
  for (const Use& use : uses_) {
    if (use.footprint.range.overlaps(range) && !host_.covers(use.ticket)) refuse(use.name);
  }
}

}  // namespace craton::sim
