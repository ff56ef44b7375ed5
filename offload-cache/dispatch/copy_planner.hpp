#pragma once

#include <optional>

#include "offload-cache/dispatch/nest_entry.hpp"

namespace craton::offload {

// What the host copies for a binding of the subrange's plan, on its target.
Copies price_copies(const NestEntry& entry, const Subrange& range, const analyzer::Binding& binding);

// These cut a subrange that has been placed, and return how many of its first iterations one launch should take.

// So that its copies keep to the limit on the host's memory. None if every part needs more.
std::optional<int64_t> trips_within_host_memory(const NestEntry& entry, const Subrange& range);
// So that it needs clearly less of the device's memory, halos included. None if no part does.
std::optional<int64_t> trips_in_less_device_memory(const NestEntry& entry, const Subrange& range);
// So that its copies fit the cores' caches too, unless a part needs more than its share of them.
int64_t trips_per_block(const NestEntry& entry, const Subrange& range);

}  // namespace craton::offload
