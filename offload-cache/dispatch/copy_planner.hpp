#pragma once

#include <optional>

#include "analyzer/bind/binding.hpp"
#include "offload-cache/kernels/marshaller.hpp"

namespace craton::offload {

// Prices the copies that a launch works on, and cuts its range into blocks whose copies are small.
struct CopyPlanner {
  const analyzer::KernelPlan& plan;
  const analyzer::Frame& frame;
  const Staging* staging;  // May be null.
  int threads;             // Of the cores that run it; 0 for a device.

  Copies price(const analyzer::Binding& binding) const;
  // The most iterations, from the first on, whose copies keep to the limit on memory. None if every part needs more.
  std::optional<int64_t> trips_within_limit(const analyzer::Binding& binding) const;
  // How many have copies that fit the cores' caches; all, if a part needs more than its share of them.
  int64_t trips_within_caches(const analyzer::Binding& binding) const;
};

}  // namespace craton::offload
