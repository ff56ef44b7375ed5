#pragma once

#include "cpu-jit/simd/thread_pool.hpp"
#include "cuda-bridge/device.hpp"
#include "offload-cache/policy/rates.hpp"

namespace craton::offload {

// Times a few copies and waits, for some tens of milliseconds.
cuda::Result<Rates> measure_rates(cuda::Device& device, jit::ThreadPool& pool);

}  // namespace craton::offload
