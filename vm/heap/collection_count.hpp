#pragma once

#include <cstdint>

namespace craton::vm {

// How many collections there have been. It takes no lock, and is for Java code, beside which none can run.
uint64_t collection_count();

}  // namespace craton::vm
