// Start-up, error names and symbol look-up.

#include <dlfcn.h>

#include <cstdlib>
#include <thread>

#include "cuda-sim/api/call.hpp"

namespace craton::sim {
namespace {

struct ResultText {
  CUresult code;
  const char* name;
  const char* description;
};

constexpr ResultText kResults[] = {
#define CUDA_SIM_RESULT(name, value, description) {name, #name, description},
#include "cuda-sim/base/results.def"
#undef CUDA_SIM_RESULT
};

const ResultText& text_of(CUresult code) {
  const ResultText* text = std::ranges::find(kResults, code, &ResultText::code);
  if (text == std::end(kResults)) throw Failure(CUDA_ERROR_INVALID_VALUE);
  return *text;
}

// Symbols that a name has stood for since some version, where that is not simply NAME_v2 or NAME.
struct Revision {
  std::string_view name;
  int since;
  const char* symbol;
};

constexpr Revision kRevisionsNewestFirst[] = {
    {"cuCtxCreate", 12050, "cuCtxCreate_v4"},
    {"cuCtxCreate", 11040, "cuCtxCreate_v3"},
    {"cuCtxGetDevice", 13000, "cuCtxGetDevice_v2"},
    {"cuCtxGetDevice", 0, "cuCtxGetDevice"},
    {"cuCtxSynchronize", 13000, "cuCtxSynchronize_v2"},
    {"cuCtxSynchronize", 0, "cuCtxSynchronize"},
    {"cuEventElapsedTime", 12080, "cuEventElapsedTime_v2"},
    {"cuEventElapsedTime", 0, "cuEventElapsedTime"},
    {"cuGetProcAddress", 12000, "cuGetProcAddress_v2"},
    {"cuGetProcAddress", 0, "cuGetProcAddress"},
};

void* own_symbol(const std::string& symbol) {
  static void* const library = [] {
    Dl_info self{};
    dladdr(&kRelease, &self);
    return dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  }();
  return symbol.starts_with("cu") ? dlsym(library, symbol.c_str()) : nullptr;
}

void* look_up(const std::string& name, int version, uint64_t flags) {
  if (version > kRelease.version) throw Failure(CUDA_ERROR_INVALID_VALUE);
  require_flags(flags, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM - 1);
  if (name.find('_') != std::string::npos) return nullptr;
  for (const Revision& revision : kRevisionsNewestFirst) {
    if (revision.name == name && revision.since <= version) return own_symbol(revision.symbol);
  }
  void* revised = own_symbol(name + "_v2");
  return revised != nullptr ? revised : own_symbol(name);
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return call(__func__, Needs::Nothing, [&](Driver& driver) {
    require_flags(flags, 0);
    if (driver.devices.empty()) throw Failure(CUDA_ERROR_NO_DEVICE);
    if (!driver.is_initialized) std::this_thread::sleep_for(std::chrono::milliseconds(driver.settings.start_millis));
    driver.is_initialized = true;
  });
}

CUresult cuDriverGetVersion(int* version) {
  return call(__func__, Needs::Nothing, [&](Driver&) { non_null(version) = kRelease.version; });
}

CUresult cuGetErrorName(CUresult code, const char** name) {
  return call(__func__, Needs::Nothing, [&](Driver&) { non_null(name) = text_of(code).name; });
}

CUresult cuGetErrorString(CUresult code, const char** description) {
  return call(__func__, Needs::Nothing, [&](Driver&) { non_null(description) = text_of(code).description; });
}

CUresult cuGetProcAddress(const char* name, void** function, int version, uint64_t flags) {
  return call(__func__, Needs::Nothing,
              [&](Driver&) { non_null(function) = look_up(&non_null(name), version, flags); });
}

CUresult cuGetProcAddress_v2(const char* name, void** function, int version, uint64_t flags, int* status) {
  return call(__func__, Needs::Nothing, [&](Driver&) {
    non_null(function) = look_up(&non_null(name), version, flags);
    if (status != nullptr) {
      *status = *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    }
  });
}

// A real driver exports these too, with 32-bit sizes and addresses or older rules, so a dlsym that forgets the suffix
// succeeds. Here the first call ends the process.
#define CUDA_SIM_RETIRED(name)                                       \
  extern "C" [[gnu::visibility("default")]] void name() {            \
    report_violation(#name, "this is an old ABI; use " #name "_v2"); \
    std::abort();                                                    \
  }

CUDA_SIM_RETIRED(cuCtxCreate)
CUDA_SIM_RETIRED(cuCtxDestroy)
CUDA_SIM_RETIRED(cuCtxPopCurrent)
CUDA_SIM_RETIRED(cuCtxPushCurrent)
CUDA_SIM_RETIRED(cuDeviceGetUuid)
CUDA_SIM_RETIRED(cuDevicePrimaryCtxRelease)
CUDA_SIM_RETIRED(cuDevicePrimaryCtxReset)
CUDA_SIM_RETIRED(cuDevicePrimaryCtxSetFlags)
CUDA_SIM_RETIRED(cuDeviceTotalMem)
CUDA_SIM_RETIRED(cuEventDestroy)
CUDA_SIM_RETIRED(cuLinkAddData)
CUDA_SIM_RETIRED(cuLinkCreate)
CUDA_SIM_RETIRED(cuMemAlloc)
CUDA_SIM_RETIRED(cuMemAllocHost)
CUDA_SIM_RETIRED(cuMemFree)
CUDA_SIM_RETIRED(cuMemGetInfo)
CUDA_SIM_RETIRED(cuMemHostGetDevicePointer)
CUDA_SIM_RETIRED(cuMemHostRegister)
CUDA_SIM_RETIRED(cuMemcpy2DAsync)
CUDA_SIM_RETIRED(cuMemcpyDtoD)
CUDA_SIM_RETIRED(cuMemcpyDtoDAsync)
CUDA_SIM_RETIRED(cuMemcpyDtoH)
CUDA_SIM_RETIRED(cuMemcpyDtoHAsync)
CUDA_SIM_RETIRED(cuMemcpyHtoD)
CUDA_SIM_RETIRED(cuMemcpyHtoDAsync)
CUDA_SIM_RETIRED(cuMemsetD16)
CUDA_SIM_RETIRED(cuMemsetD32)
CUDA_SIM_RETIRED(cuMemsetD8)
CUDA_SIM_RETIRED(cuModuleGetGlobal)
CUDA_SIM_RETIRED(cuStreamDestroy)

}  // namespace craton::sim
