#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "ir/core/evaluator.hpp"
#include "ir/core/loops.hpp"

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

// Guesses how many operations of the IR a launch of a plan makes.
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
  // Of a counted loop in which no memory and no other loop has a say.
  struct Limits {
    ir::Expressions::Id start;
    ir::Expressions::Id step;
    ir::Expressions::Id bound;
    bool subtracts;
  };

  struct InnerLoop {
    ir::LoopId parent;
    std::optional<Limits> limits;
    bool has_one_exit;
    Work work = {};  // On one trip, without those of the loops in it.
  };

  // The results of `limits_` at the middle of the grid.
  std::vector<ir::Bits> typical_limits(const analyzer::Binding& binding) const;
  static std::optional<double> trips_of(const InnerLoop& loop, const std::vector<ir::Bits>& values);

  ir::Expressions limits_;
  Work outside_loops_;
  bool has_unbounded_loop_ = false;
  std::vector<InnerLoop> loops_;
};

}  // namespace craton::offload
