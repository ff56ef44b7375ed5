#pragma once

#include <memory>
#include <span>

#include "vm/interpreter/code.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::vm {

// A frame has this many slots beyond its locals and operands: for an appendix, for swap, and for clearing in pairs.
inline constexpr uint32_t kSpareSlots = 1;

// Turns stack bytecode into register instructions. At a label, a call and a LoopSite the frame is exactly the JVM's:
// locals, then operands. Locals are always up to date, so a handler needs nothing restored.
std::unique_ptr<Translation> translate(Thread& thread, Method& method, std::span<LoopSite* const> loops);

}  // namespace craton::vm
