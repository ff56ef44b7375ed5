#pragma once

#include "support/result.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm {

class Thread;

// Starts the VM. The calling thread becomes Java's "main", and returns running as Java code: see
// attach_current_thread. A process gets one attempt that has gone past the checks of the JDK and the options.
Result<Thread*> start_vm(Options options);

}  // namespace craton::vm
