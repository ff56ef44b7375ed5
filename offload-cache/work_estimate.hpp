#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analyzer/binding.hpp"
#include "ir/induction.hpp"

namespace craton::offload {

// Guesses how many operations of the IR a launch of a plan makes. The plan must outlive it.
class WorkEstimate {
 public:
  explicit WorkEstimate(const analyzer::KernelPlan& plan);

  double operations(const analyzer::Binding& binding) const;
  // No smaller grid makes that many. It is 0 if the body has a loop.
  uint64_t fewest_points_for(double operations) const;

 private:
  struct InnerLoop {
    ir::LoopId parent;
    std::optional<ir::CountedLoop> counted;
    int operations = 0;  // On one trip, without those of the loops in it.
  };

  double trips_of(const InnerLoop& loop, const analyzer::Binding& binding) const;

  const ir::Function& body_;
  int operations_outside_loops_ = 0;
  std::vector<InnerLoop> loops_;
};

}  // namespace craton::offload
