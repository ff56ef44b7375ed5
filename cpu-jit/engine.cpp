#include "cpu-jit/engine.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>

namespace craton::jit {
namespace {

std::atomic<std::FILE*> perf_map = nullptr;

std::string plugin_path() {
  Dl_info self{};
  dladdr(&perf_map, &self);
  const std::string_view library = self.dli_fname;
  return std::string(library.substr(0, library.rfind('/') + 1)) + "cratonvm/libcratonvm-jit.so";
}

Result<CompileFunction*> load_plugin() {
  void* library = dlopen(plugin_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, kCompileSymbol) : nullptr;
  if (function != nullptr) return reinterpret_cast<CompileFunction*>(function);
  const Error error{fmt::format("cannot load the JIT plug-in: {}", dlerror())};
  kLog.log(LogLevel::Warn, "{}; all code is interpreted", error.message);
  return error;
}

void list_for_perf(const MachineCode::Function& function, std::string_view title) {
  std::FILE* map = perf_map;
  if (map == nullptr) return;
  std::string name(title);
  std::ranges::replace(name, '\n', ' ');
  fmt::print(map, "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(function.address), function.size, name);
  std::fflush(map);
}

}  // namespace

bool has_plugin() { return access(plugin_path().c_str(), R_OK) == 0; }

void enable_perf_map() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  unlink(path.c_str());
  perf_map = std::fopen(path.c_str(), "wxe");
  if (perf_map == nullptr) kLog.log(LogLevel::Warn, "cannot write {}", path);
}

std::string unique_symbol() {
  static std::atomic<uint64_t> count = 0;
  return fmt::format("craton.{}", ++count);
}

Result<std::vector<void*>> compile(const Module& module, std::string_view title) {
  static const auto& plugin = *new Result<CompileFunction*>(load_plugin());
  if (!plugin) return plugin.error();
  kLog.log(LogLevel::Trace, "{}\n{}", title, module.text);
  const auto start = std::chrono::steady_clock::now();
  MachineCode code;
  (*plugin)(module, code);
  if (!code.error.empty()) return Error{code.error};

  std::vector<void*> addresses;
  size_t bytes = 0;
  for (const MachineCode::Function& function : code.functions) {
    addresses.push_back(function.address);
    bytes += function.size;
    list_for_perf(function, title);
  }
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  kLog.log(LogLevel::Info, "compiled {}: {} bytes in {:.1f} ms", title, bytes, elapsed.count());
  return addresses;
}

}  // namespace craton::jit
