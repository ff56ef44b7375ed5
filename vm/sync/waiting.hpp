#pragma once

#include <chrono>
#include <cstdint>

#include "vm/runtime/thread.hpp"

namespace craton::vm {

// Saturates instead of overflowing.
std::chrono::nanoseconds from_millis(int64_t millis);

void sleep(Thread& thread, std::chrono::nanoseconds duration);  // Throws InterruptedException.
void park(Thread& thread, Timeout timeout);
void unpark(Thread& target);
// Wakes the target from sleep, wait or park. Java has already set its `interrupted` field.
void interrupt(Thread& target);

}  // namespace craton::vm
