// Attaches as a profiler does, by the toolkit's own declarations, and prints each range.

#include <cstdio>

#if __has_include(<nvtx3/nvToolsExt.h>)
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

namespace {

int push(const char* name) { return std::fprintf(stderr, "push %s\n", name); }
int pop() { return std::fputs("pop\n", stderr); }

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const auto* const version = static_cast<const NvtxExportTableVersionInfo*>(get_table(NVTX_ETID_VERSIONINFO));
  const auto* const callbacks = static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  if (version->struct_size != sizeof *version || version->version != NVTX_VERSION) return 0;
  constexpr unsigned kSizes[] = {NVTX_CBID_CORE_SIZE,   NVTX_CBID_CUDA_SIZE,  NVTX_CBID_OPENCL_SIZE,
                                 NVTX_CBID_CUDART_SIZE, NVTX_CBID_CORE2_SIZE, NVTX_CBID_SYNC_SIZE};
  NvtxFunctionTable table = nullptr;
  for (int module = NVTX_CB_MODULE_SYNC; module >= NVTX_CB_MODULE_CORE; --module) {
    unsigned size = 0;
    callbacks->GetModuleFunctionTable(static_cast<NvtxCallbackModule>(module), &table, &size);
    if (size != kSizes[module - 1]) return 0;
  }
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

#else

[[gnu::constructor]] static void say_unfit() { std::fputs("no NVTX headers\n", stderr); }

#endif
