#pragma once

#include <cstdint>
#include <optional>

#include "analyzer/binding.hpp"
#include "offload-cache/work_estimate.hpp"

namespace craton::offload {

// Whether an entry to a nest is worth a launch of one plan on the device. With `min_work`, that many points
// are; otherwise it weighs the interpreter's time against the bus's, by fixed rates.
class Threshold {
 public:
  Threshold(const WorkEstimate& work, std::optional<uint64_t> min_work);

  // No entry with fewer points is worth it, so those need no binding.
  uint64_t fewest_points() const { return fewest_points_; }
  bool is_met_by(const analyzer::Binding& binding) const;

 private:
  const WorkEstimate& work_;
  const bool estimates_;
  const uint64_t fewest_points_;
};

}  // namespace craton::offload
