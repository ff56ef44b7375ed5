#pragma once

#include <string>
#include <vector>

#include "cuda-bridge/device.hpp"

namespace craton::cuda {

struct FunctionAttributes {
  int max_threads_per_block = 0;  // Below the device's limit when the kernel needs many registers.
  int registers = 0;
};

struct Occupancy {
  int threads_per_block = 0;
  int blocks_to_fill_device = 0;  // Says nothing of how many the data needs.
};

// Where a kernel expects one argument, in the bytes of them all.
struct ParameterPlace {
  size_t offset = 0;
  size_t bytes = 0;
};

// A module's own variable.
struct Global {
  DevicePtr address = 0;
  size_t bytes = 0;
};

// A kernel. Cheap to copy, and valid while its Module lives.
class Function {
 public:
  const FunctionAttributes& attributes() const { return attributes_; }

  // The block size that keeps the most threads resident; a `thread_limit` of 0 is none.
  Result<Occupancy> best_occupancy(size_t dynamic_shared_bytes = 0, int thread_limit = 0) const;

  // Drivers before CUDA 12.4 cannot tell the parameters, and must not be asked.
  bool tells_parameters() const { return device_->offers(&Api::cuFuncGetParamInfo); }
  Result<std::vector<ParameterPlace>> parameters() const;

  // Raises the limit on a launch's dynamic shared memory, if it is lower. It starts at 48 KB less the static part.
  Result<void> allow_dynamic_shared(int bytes) const;
  // A CUfunc_cache. It is only a hint, and changing it may wait for the device.
  Result<void> prefer_cache(int preference) const;

 private:
  friend class Module;
  friend class Stream;
  Function(Device& device, RawFunction* raw, FunctionAttributes attributes)
      : device_(&device), raw_(raw), attributes_(attributes) {}

  Device* device_;
  RawFunction* raw_;
  FunctionAttributes attributes_;
};

// Machine code for the device's architecture, with the PTX's line information. Another process with the same driver
// can load it too. A failure's message ends with what the driver's compiler said.
Result<std::string> compile_to_image(Device& device, const std::string& ptx);

// Compiled PTX. Do not destroy it while a stream may still run one of its kernels.
class Module {
 public:
  // PTX, a cubin or a fatbin. The driver is told no length, and may crash on an image that is damaged.
  static Result<Module> load(Device& device, const std::string& image);
  // Both steps.
  static Result<Module> compile(Device& device, const std::string& ptx);

  // The driver loads code lazily, so this is where memory can run out.
  Result<Function> function(const std::string& name) const;
  Result<Global> global(const std::string& name) const;

 private:
  Module(Device& device, RawModule* raw) : module_(device, raw) {}

  Owned<RawModule*, &Api::cuModuleUnload> module_;
};

}  // namespace craton::cuda
