// Devices and contexts.

#include "cuda-sim/api/call.hpp"

namespace craton::sim {
namespace {

int attribute_of(const Profile& profile, const Settings& settings, int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kMaxThreadsPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return kMaxBlock[attribute - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return kMaxGrid[attribute - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return kMaxStaticSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return profile.shared_bytes_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return profile.shared_bytes_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: return kMaxConstantBytes;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return kWarpSize;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return kRegistersPerMultiprocessor;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return profile.multiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return profile.threads_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return profile.blocks_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return profile.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return profile.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return profile.clock_khz;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return profile.memory_clock_khz;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return profile.memory_bus_bits;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return profile.l2_bytes;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: return profile.float_to_double_speed;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT: return 2;
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return 1;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: return settings.has_watchdog ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY: return 0;
    default: violate(CUDA_ERROR_INVALID_VALUE, "the simulator does not know device attribute {}", attribute);
  }
}

}  // namespace

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call(__func__, Needs::Init, [&](Driver& driver) { non_null(device) = driver.device(ordinal).ordinal; });
}

CUresult cuDeviceGetCount(int* count) {
  return call(__func__, Needs::Init, [&](Driver& driver) { non_null(count) = std::ssize(driver.devices); });
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    if (capacity <= 0) violate(CUDA_ERROR_INVALID_VALUE, "no room for a name");
    *fmt::format_to_n(&non_null(name), capacity - 1, "cuda-sim (simulated {})", driver.device(device).profile->name)
         .out = '\0';
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    std::array<char, 16>& bytes = non_null(uuid).bytes;
    fmt::format_to_n(bytes.begin(), bytes.size(), "cuda-sim{:08}", driver.device(device).ordinal);
  });
}

CUresult cuDeviceGetAttribute(int* value, int attribute, CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    non_null(value) = attribute_of(*driver.device(device).profile, driver.settings, attribute);
  });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    driver.device(device);
    non_null(bytes) = driver.settings.memory_bytes;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    Device& chosen = driver.device(device);
    driver.scheduler.require_no_error();
    if (chosen.primary_context == nullptr) chosen.primary_context = driver.create_context(chosen);
    non_null(context) = chosen.primary_context;
    driver.contexts[chosen.primary_context].is_alive = true;
    ++chosen.retains;
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    Device& chosen = driver.device(device);
    if (chosen.retains == 0) violate(CUDA_ERROR_INVALID_CONTEXT, "the primary context is not retained");
    if (chosen.retains == 1) driver.destroy_context(driver.contexts[chosen.primary_context]);
    --chosen.retains;
  });
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    CUcontext primary = driver.device(device).primary_context;
    if (primary != nullptr) driver.destroy_context(driver.contexts[primary]);
  });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    driver.device(device);
    require_flags(flags, CU_CTX_FLAGS_MASK);
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    require_flags(flags, CU_CTX_FLAGS_MASK);
    driver.scheduler.require_no_error();
    CUcontext& created = non_null(context);
    created = driver.create_context(driver.device(device));
    Driver::context_stack().push_back(created);
  });
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    Context& live = driver.live_context(context);
    if (live.device->primary_context == context) violate(CUDA_ERROR_INVALID_CONTEXT, "a primary context is released");
    driver.destroy_context(live);
    std::vector<CUcontext>& stack = Driver::context_stack();
    if (!stack.empty() && stack.back() == context) stack.pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    if (context != nullptr) driver.contexts[context];
    std::vector<CUcontext>& stack = Driver::context_stack();
    if (!stack.empty()) stack.pop_back();
    if (context != nullptr) stack.push_back(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return call(__func__, Needs::Init, [&](Driver&) {
    const std::vector<CUcontext>& stack = Driver::context_stack();
    non_null(context) = stack.empty() ? nullptr : stack.back();
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return call(__func__, Needs::Init, [&](Driver& driver) {
    driver.live_context(context);
    Driver::context_stack().push_back(context);
  });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return call(__func__, Needs::Init, [&](Driver&) {
    std::vector<CUcontext>& stack = Driver::context_stack();
    if (stack.empty()) violate(CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
    if (context != nullptr) *context = stack.back();
    stack.pop_back();
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return call(__func__, Needs::Init, [&](Driver& driver) { non_null(device) = driver.context().device->ordinal; });
}

CUresult cuCtxSynchronize() {
  return call(__func__, Needs::Context, [&](Driver& driver) { driver.scheduler.wait(driver.context().all_work); });
}

}  // namespace craton::sim
