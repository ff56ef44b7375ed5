#pragma once

#include "offload-cache/dispatch/nest_entry.hpp"

namespace craton::offload {

// These decide where a subrange runs, from its prices and from what the loop's governor has measured. `is_all_left`
// says that it reaches to the end of the loop.

// Sets its target, or else its cause.
void place(const NestEntry& entry, Subrange& range);
// For one that has a target. Cuts it to the iterations that the answer is about.
Governor::Advice::Action consult_governor(const NestEntry& entry, Subrange& range, bool is_all_left);
// It is left in place with all that follows, which is timed if that would tell the governor anything.
void time_rest(const NestEntry& entry, const Subrange& range, bool is_all_left);
// A launch of it has made these operations in that time.
void charge_run(const NestEntry& entry, const Subrange& range, double operations, double kernel_nanos);

// As compiled code. `governor` may be null, and `likely_nanos` is as in its Offer.
double nanos_in_place(const Governor* governor, double operations, double likely_nanos = 0);

}  // namespace craton::offload
