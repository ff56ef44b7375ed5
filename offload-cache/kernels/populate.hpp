#pragma once

#include <cstddef>
#include <span>

#include "support/thread_pool.hpp"

namespace craton::offload {

// Gives memory to the pages that several threads are about to fill, and changes no byte. Threads that fault on one huge
// page together each clear a page of their own, so here every huge page is one thread's.
void populate(ThreadPool& pool, std::span<const std::span<std::byte>> ranges);

}  // namespace craton::offload
