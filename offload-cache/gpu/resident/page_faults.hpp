#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <functional>

#include "offload-cache/gpu/resident/ticket_lock.hpp"

namespace craton::offload {

struct PageFault {
  enum class Access : uint8_t { Read, Write, Unknown };

  std::byte* address;
  Access access;
  pthread_t thread;
};

// Says whether the access may be tried again. If not, the fault is somebody else's.
using FaultServer = std::function<bool(const PageFault&)>;

// Adds a server for the rest of the process. All run on one thread, which the first starts. It needs `mutex`, so a
// fault in the thread that holds it is a crash. Returns false if there is no thread to be had.
bool add_fault_server(FaultServer server, const TicketLock& mutex);

// Puts our handler of SIGSEGV in front of any other, unless it is there. Call it before protecting pages.
void install_fault_handler();

}  // namespace craton::offload
