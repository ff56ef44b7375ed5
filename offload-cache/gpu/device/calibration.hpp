#pragma once

#include "cuda-bridge/device.hpp"
#include "offload-cache/policy/rates.hpp"
#include "support/thread_pool.hpp"

namespace craton::offload {

// Times a few copies and waits, for some tens of milliseconds.
cuda::Result<Rates> measure_rates(cuda::Device& device, ThreadPool& pool);

}  // namespace craton::offload
