#pragma once

#include <functional>

namespace craton {

// Starts a detached thread that takes no signal but its own faults, and computes as Java does. `work` must not
// throw. Throws std::system_error.
void start_service_thread(const char* name, std::function<void()> work);

}  // namespace craton
