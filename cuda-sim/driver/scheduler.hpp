#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "cuda-sim/base/error.hpp"
#include "cuda-sim/base/range.hpp"

namespace craton::sim {

// The nth piece of work in a stream.
struct Ticket {
  size_t stream;
  uint64_t position;
};

// A vector clock: a set of work that is closed under "comes before".
class Clock {
 public:
  bool covers(Ticket ticket) const {
    return ticket.stream < counts_.size() && ticket.position <= counts_[ticket.stream];
  }
  bool covers(const Clock& other) const;
  void join(const Clock& other);
  Ticket advance(size_t stream);

 private:
  std::vector<uint64_t> counts_;
};

struct Work {
  std::string name;
  std::vector<Range> operands;  // the memory that it is known to need before it runs
  std::function<Footprints()> run;
  bool is_host_function = false;
};

// Holds the work of all streams back until someone waits for it, or else runs it at once. Either way it knows what
// is ordered before what, and checks that work which is not ordered shares no memory.
class Scheduler {
 public:
  explicit Scheduler(bool eager) : eager_(eager) {}

  // `clock` is all that the stream's next work follows, and comes to include this work.
  void submit(size_t stream, Clock& clock, Work work);

  // Each of these throws the sticky error, if there is one by its end.
  void wait(const Clock& clock);
  // Deferred work is not ready when it is first asked about, and runs on the second asking.
  bool poll(const Clock& clock);
  void require_no_error() const;

  // Drops all pending work, for good.
  void fail(CUresult sticky_error);

  // Whether the host has waited for it. Work that merely happens to have run does not count.
  bool has_waited_for(const Clock& clock) const { return error_ != CUDA_SUCCESS || host_.covers(clock); }
  // A violation if work that the host has not waited for uses the range.
  void require_unused(Range range) const;
  // Whether work that has not run yet might read the host's memory there.
  bool may_read_later(Range range) const;

 private:
  struct Pending {
    Work work;
    Ticket ticket;
    Clock clock;
    bool was_polled = false;
  };
  struct Use {
    Footprint footprint;
    Ticket ticket;
    std::string name;
  };

  void run_covered_by(const Clock& clock);
  void record(const Pending& work, const Footprint& footprint);
  const Pending* find_pending_user(Range range) const;

  bool eager_;
  CUresult error_ = CUDA_SUCCESS;
  Clock host_;
  std::list<Pending> pending_;  // in the order of submission, which respects every dependence
  std::vector<Use> uses_;       // by work that has run, and that other work may not be ordered after
};

}  // namespace craton::sim
