#pragma once

#include "support/log.hpp"

namespace craton::offload {

// Verdicts, warm-up and warnings. --print-gpu-decisions turns it on.
inline constexpr Logger kDecisions("cratonvm_vm::runtime::offload");

// Exclusions, and what became of each entry to a nest that was large enough.
inline constexpr Logger kDetails("gpu.offload");

}  // namespace craton::offload
