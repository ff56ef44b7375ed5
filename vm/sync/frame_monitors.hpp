#pragma once

#include <functional>

#include "vm/runtime/frames.hpp"

namespace craton::vm {

// Calls `visit` with the object of each synchronized block that an interpreted frame is in at `bci`, from the
// innermost, and then with that of its method, if it is synchronized. It allocates nothing, and leaves out nulls.
void for_each_monitor(const Frame& frame, uint32_t bci, const std::function<void(Object*)>& visit);

// How many such blocks and methods an activation is in, even a compiled one.
int32_t count_monitors(StackEntry entry);
// Whether any is in one. The thread is the caller's own, or stopped.
bool is_in_synchronized_code(const Thread& thread);

}  // namespace craton::vm
