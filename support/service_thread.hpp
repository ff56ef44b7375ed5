#pragma once

#include <chrono>
#include <functional>

namespace craton {

// Starts a detached thread that takes no signal but its own faults, and computes as Java does. `work` must not
// throw. Throws std::system_error.
void start_service_thread(const char* name, std::function<void()> work);

using Deadline = std::chrono::steady_clock::time_point;

// Waits for `work` no longer than that, after which it goes on by itself. If the system has no thread to give, the
// caller does it all. What it throws on its own thread is dropped.
void await_until(Deadline deadline, const char* thread_name, const std::function<void()>& work);

}  // namespace craton
