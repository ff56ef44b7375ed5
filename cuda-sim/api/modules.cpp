// Loading and linking.

#include "cuda-sim/api/call.hpp"
#include "cuda-sim/driver/cubin.hpp"

namespace craton::sim {
namespace {

// The size slot holds the buffer's capacity, and receives the bytes used.
void write_log(const JitOptions& jit, int buffer_option, int size_option, std::string_view text) {
  std::span<int> options(jit.options, jit.count);
  auto buffer = std::ranges::find(options, buffer_option);
  auto size = std::ranges::find(options, size_option);
  if (buffer == options.end() || size == options.end()) return;
  void*& size_slot = jit.values[size - options.begin()];
  auto capacity = static_cast<unsigned>(reinterpret_cast<uintptr_t>(size_slot));
  if (capacity == 0) return;
  char* log = &non_null(static_cast<char*>(jit.values[buffer - options.begin()]));
  size_t used = text.copy(log, capacity - 1);
  log[used] = '\0';
  size_slot = reinterpret_cast<void*>(used);
}

JitOptions checked(JitOptions jit) {
  if (jit.count > 0 && (jit.options == nullptr || jit.values == nullptr)) {
    violate(CUDA_ERROR_INVALID_VALUE, "the options are null");
  }
  return jit;
}

std::unique_ptr<Module> compile_logging(Driver& driver, std::string_view image, const JitOptions& jit,
                                        CodeForm form = CodeForm::WholeProgram) {
  auto write_logs = [&](std::string_view information, std::string_view error) {
    write_log(jit, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, information);
    write_log(jit, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error);
  };
  try {
    auto module = std::make_unique<Module>(driver, image, form);
    write_logs(module->assembler_log, "");
    return module;
  } catch (const Failure& failure) {
    write_logs("", failure.what());
    throw;
  }
}

CUresult load(const char* function, CUmodule* module, const void* image, JitOptions jit) {
  return call(function, Needs::Context, [&](Driver& driver) {
    CUmodule& loaded = non_null(module);
    loaded = driver.modules.add(compile_logging(driver, &non_null(static_cast<const char*>(image)), checked(jit)));
    ++driver.statistics.modules;
  });
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) { return load(__func__, module, image, {}); }

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, int* options, void** values) {
  return load(__func__, module, image, {count, options, values});
}

CUresult cuModuleUnload(CUmodule module) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    Module& loaded = driver.own(driver.modules, module);
    if (!driver.scheduler.has_waited_for(loaded.launches)) {
      violate(CUDA_ERROR_ILLEGAL_STATE, "the module is in use by a launch that nobody has waited for");
    }
    for (const auto& [name, address] : loaded.variables.addresses()) {
      driver.scheduler.require_unused(driver.memory.find(address)->range());
    }
    driver.kernels.erase_if([&](const Kernel& kernel) { return kernel.module == &loaded; });
    driver.modules.erase(module);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    Module& loaded = driver.own(driver.modules, module);
    auto found = std::ranges::find(loaded.program.functions, &non_null(name), &Function::name);
    if (found == loaded.program.functions.end() || !found->is_kernel) throw Failure(CUDA_ERROR_NOT_FOUND);
    CUfunction known = driver.kernels.find_if([&](const Kernel& kernel) { return kernel.function == &*found; });
    non_null(function) = known != nullptr ? known : driver.kernels.add(loaded.kernel(*found));
  });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    const VariableAddresses& addresses = driver.own(driver.modules, module).variables.addresses();
    auto found = addresses.find(&non_null(name));
    if (found == addresses.end()) throw Failure(CUDA_ERROR_NOT_FOUND);
    if (address != nullptr) *address = found->second;
    if (bytes != nullptr) *bytes = driver.memory.find(found->second)->size();
  });
}

CUresult cuLinkCreate_v2(unsigned count, int* options, void** values, CUlinkState* link) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    non_null(link) = driver.links.add(Link{&driver.context(), checked({count, options, values}), nullptr});
  });
}

CUresult cuLinkAddData_v2(CUlinkState link, int type, void* data, size_t bytes, const char*, unsigned count,
                          int* options, void** values) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    Link& state = driver.own(driver.links, link);
    if (type != CU_JIT_INPUT_PTX || state.cubin) violate(CUDA_ERROR_NOT_SUPPORTED, "a link takes one PTX input here");
    for (int option : std::span(checked({count, options, values}).options, count)) {
      if (option >= CU_JIT_INFO_LOG_BUFFER && option <= CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
        violate(CUDA_ERROR_INVALID_VALUE, "log options go to cuLinkCreate");
      }
    }
    std::string_view text(&non_null(static_cast<const char*>(data)), bytes);
    if (!text.ends_with('\0')) violate(CUDA_ERROR_INVALID_PTX, "the PTX does not end in NUL");
    text = text.substr(0, text.find('\0'));
    std::string log = compile_logging(driver, text, state.options, CodeForm::Relocatable)->assembler_log;
    state.cubin = std::make_unique<std::string>(make_cubin(text, log, state.context->device->profile->architecture));
  });
}

CUresult cuLinkComplete(CUlinkState link, void** cubin, size_t* bytes) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    Link& state = driver.own(driver.links, link);
    if (!state.cubin) violate(CUDA_ERROR_INVALID_VALUE, "the link has no input");
    non_null(cubin) = state.cubin->data();
    if (bytes != nullptr) *bytes = state.cubin->size() + 1;
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    if (std::unique_ptr<std::string>& cubin = driver.own(driver.links, link).cubin) {
      std::ranges::fill(*cubin, '\xDD');
      driver.dead_cubins.push_back(std::move(cubin));
    }
    driver.links.erase(link);
  });
}

}  // namespace craton::sim
