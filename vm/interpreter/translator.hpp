#pragma once

#include <memory>
#include <span>

#include "vm/runtime/code.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::vm {

// Turns stack bytecode into register instructions. At a label, a call and a LoopSite the frame is exactly the JVM's:
// locals, then operands. Locals are always up to date, so a handler needs nothing restored.
std::unique_ptr<Translation> translate(Thread& thread, Method& method, std::span<LoopSite* const> loops);

}  // namespace craton::vm
