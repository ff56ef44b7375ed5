#include "offload-cache/observe/nvtx.hpp"

#include <dlfcn.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace craton::offload::nvtx {
namespace {

using Function = void (*)();

// The numbers of NVTX 3.
constexpr uint32_t kVersion = 3;
constexpr uint32_t kCallbacksTable = 1;
constexpr uint32_t kVersionTable = 3;
constexpr int kCoreModule = 1;
constexpr int kLastModule = 6;
constexpr size_t kRangePushA = 9;
constexpr size_t kRangePop = 11;
constexpr std::array<unsigned, kLastModule + 1> kModuleSizes = {0, 16, 9, 15, 7, 16, 7};

// A tool gets the address of each function pointer. It may insist on every module, though we call only the core.
struct Module {
  std::array<Function, 17> functions;
  std::array<Function*, 17> places;
};
std::array<Module, kLastModule + 1> modules;

int get_module(int id, Function*** table, unsigned* size) {
  if (id < kCoreModule || id > kLastModule) return 0;
  Module& module = modules[id];
  for (size_t i = 1; i < kModuleSizes[id]; ++i) module.places[i] = &module.functions[i];
  if (table != nullptr) *table = module.places.data();
  if (size != nullptr) *size = kModuleSizes[id];
  return 1;
}

struct Callbacks {
  size_t size = sizeof(Callbacks);
  decltype(&get_module) get = get_module;
};

struct Version {
  size_t size = sizeof(Version);
  uint32_t version = kVersion;
  uint32_t reserved = 0;
  void (*set_version_of_tool)(uint32_t) = [](uint32_t /*version*/) {};
};

const void* get_table(uint32_t id) {
  static constexpr Callbacks kCallbacks;
  static constexpr Version kVersionInfo;
  if (id == kCallbacksTable) return &kCallbacks;
  return id == kVersionTable ? &kVersionInfo : nullptr;
}

bool inject() {
  const char* const path = secure_getenv("NVTX_INJECTION64_PATH");
  void* const tool = path != nullptr ? dlopen(path, RTLD_LAZY) : nullptr;
  void* const initialize = tool != nullptr ? dlsym(tool, "InitializeInjectionNvtx2") : nullptr;
  if (initialize != nullptr && reinterpret_cast<int (*)(decltype(&get_table))>(initialize)(get_table) != 0) return true;
  modules = {};
  return false;
}

}  // namespace

bool attach() {
  static const bool is_attached = inject();
  return is_attached;
}

void push_range(const char* name) {
  if (const Function push = modules[kCoreModule].functions[kRangePushA]) {
    reinterpret_cast<int (*)(const char*)>(push)(name);
  }
}

void pop_range() {
  if (const Function pop = modules[kCoreModule].functions[kRangePop]) reinterpret_cast<int (*)()>(pop)();
}

}  // namespace craton::offload::nvtx
