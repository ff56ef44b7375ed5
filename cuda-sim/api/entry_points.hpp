#pragma once

#include "cuda-sim/base/types.hpp"

namespace craton::sim {

#define CUDA_SIM_FUNCTION(name, ...) extern "C" [[gnu::visibility("default")]] CUresult name(__VA_ARGS__);
#include "cuda-sim/base/functions.def"
#undef CUDA_SIM_FUNCTION

}  // namespace craton::sim
