#pragma once

#include <deque>

#include "offload-cache/dispatch/plan_targets.hpp"
#include "offload-cache/objects/columns.hpp"
#include "offload-cache/policy/site_call.hpp"

namespace craton::offload {

// One call of a NestRunner, as the policies that it consults see it.
struct NestEntry {
  const Targets& targets;
  std::deque<PlanTargets>& plans;  // From the fastest to the one that assumes least.
  const std::string& where;
  const analyzer::Frame& frame;
  Columns* columns;  // Null if the plans work on the heap itself.
  SiteCall& call;
  bool avoids_device = false;  // It has failed during this call.

  bool estimates() const { return !targets.min_work; }
};

}  // namespace craton::offload
