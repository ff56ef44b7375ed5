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

// The simulator is asked only until the thread has a context, which the benchmark never changes.
extern "C" [[gnu::visibility("default")]] int cuCtxGetCurrent(void** context) {
  static const auto simulated = reinterpret_cast<int (*)(void**)>(dlsym(RTLD_NEXT, "cuCtxGetCurrent"));
  thread_local void* current = nullptr;
  const int result = current == nullptr ? simulated(&current) : 0;
  *context = current;
  return result;
}
