// A driver whose queues take no time, so that a benchmark sees our own code alone. What it does not define is found in
// the simulator, to which it is linked. No result can be trusted: nothing is copied, and no kernel runs.

#include <dlfcn.h>

#define CRATON_IDLE(name) \
  extern "C" [[gnu::visibility("default")]] int name() { return 0; }

CRATON_IDLE(cuLaunchKernel)
CRATON_IDLE(cuMemcpyHtoDAsync_v2)
CRATON_IDLE(cuMemcpyDtoHAsync_v2)
CRATON_IDLE(cuMemcpyDtoDAsync_v2)
CRATON_IDLE(cuMemsetD32Async)
CRATON_IDLE(cuStreamSynchronize)
CRATON_IDLE(cuStreamWaitEvent)
CRATON_IDLE(cuEventRecord)
CRATON_IDLE(cuEventSynchronize)
CRATON_IDLE(cuThreadExchangeStreamCaptureMode)

// The simulator's context stays current on a thread once it has been, since the benchmark has no other. Its calls are
// far slower than a driver's.
extern "C" [[gnu::visibility("default")]] int cuCtxSetCurrent(void* context) {
  static const auto simulated = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "cuCtxSetCurrent"));
  thread_local bool has_context = false;
  if (has_context || context == nullptr) return 0;
  has_context = true;
  return simulated(context);
}

extern "C" [[gnu::visibility("default")]] int cuCtxGetCurrent(void** context) {
  *context = nullptr;
  return 0;
}
