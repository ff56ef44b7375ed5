// The entry points that are newer than CUDA 12.0.

#include "cuda-sim/api/call.hpp"

namespace craton::sim {
namespace {

Context& given_or_current(const Driver& driver, CUcontext context) {
  return context != nullptr ? driver.live_context(context) : driver.context();
}

}  // namespace

const Release kRelease = {13000, 90};

CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  return parameters != nullptr ? CUDA_ERROR_NOT_SUPPORTED : cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return call(__func__, Needs::Init,
              [&](Driver& driver) { non_null(device) = given_or_current(driver, context).device->ordinal; });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return call(__func__, Needs::Init,
              [&](Driver& driver) { driver.scheduler.wait(given_or_current(driver, context).all_work); });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime(milliseconds, start, end);
}

// Asking past the last parameter is the only way to count them, so it is no violation.
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    const auto& parameters = driver.own(driver.kernels, function).function->kernel_parameters;
    if (index >= parameters.size()) throw Failure(CUDA_ERROR_INVALID_VALUE);
    size_t end = 0;
    for (size_t i = 0; i <= index; ++i) end = parameters[i].end_if_placed_after(end);
    non_null(offset) = end - parameters[index].bytes;
    if (bytes != nullptr) *bytes = parameters[index].bytes;
  });
}

}  // namespace craton::sim
