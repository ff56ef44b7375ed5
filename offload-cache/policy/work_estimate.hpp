#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "loops/induction.hpp"

namespace craton::offload {

struct Work {
  double operations = 0;
  double double_operations = 0;  // Among them, as are the next.
  double accesses = 0;

  void add(const Work& more, double times) {
    operations += more.operations * times;
    double_operations += more.double_operations * times;
    accesses += more.accesses * times;
  }
};

// Guesses how many operations of the IR a launch of a plan makes. The plan must outlive it.
class WorkEstimate {
 public:
  explicit WorkEstimate(const analyzer::KernelPlan& plan);

  Work per_point(const analyzer::Binding& binding) const;
  double operations(const analyzer::Binding& binding) const;
  // Whether a point may do far more than the guess: a loop's trips depend on memory, or on the point.
  bool has_unbounded_loop() const { return has_unbounded_loop_; }
  // Whether `operations` is a count, with no guess at the trips of an inner loop.
  bool is_exact(const analyzer::Binding& binding) const;
  // For a grid of this size, unless the body has a loop.
  std::optional<double> operations_of(int64_t points) const;
  // No smaller grid makes that many. It is 0 if the body has a loop.
  uint64_t fewest_points_for(double operations) const;

 private:
  struct InnerLoop {
    ir::LoopId parent;
    std::optional<ir::CountedLoop> counted;
    bool has_one_exit;
    Work work = {};  // On one trip, without those of the loops in it.
  };

  std::optional<double> trips_of(const InnerLoop& loop, const analyzer::Binding& binding) const;

  const ir::Function& body_;
  Work outside_loops_;
  bool has_unbounded_loop_ = false;
  std::vector<InnerLoop> loops_;
};

}  // namespace craton::offload
