#pragma once

#include "embed/settings.hpp"
#include "offload-cache/observe/report.hpp"
#include "support/result.hpp"
#include "vm/runtime/thread.hpp"

// Where the parts are wired together.
namespace craton::embed {

inline constexpr char kAlreadyStarted[] = "this process has already started a VM, and can start only one";

// Starts the VM. The calling thread becomes Java's "main", and returns as native code.
Result<vm::Thread*> start(Settings settings);

// Whether start has succeeded, though the VM may have ended since.
bool has_started();

offload::Report offload_report();

}  // namespace craton::embed
