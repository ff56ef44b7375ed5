#include "cuda-bridge/module.hpp"

#include <algorithm>
#include <array>

namespace craton::cuda {
namespace {

class JitLog {
 public:
  void* buffer() { return text_.data(); }
  // An integer option travels in the pointer itself. The last byte is kept back as a terminator.
  void* capacity() const { return reinterpret_cast<void*>(text_.size() - 1); }

  // Messages are logged, and a log entry is one line.
  std::string line() const {
    std::string line = text_.data();
    line.erase(line.find_last_not_of('\n') + 1);
    std::ranges::replace(line, '\n', ' ');
    return line;
  }

 private:
  std::array<char, 4096> text_{};
};

}  // namespace

Result<Occupancy> Function::best_occupancy(size_t dynamic_shared_bytes, int thread_limit) const {
  Occupancy best;
  CRATON_TRY(device_->call(&Api::cuOccupancyMaxPotentialBlockSize, &best.blocks_to_fill_device, &best.threads_per_block,
                           raw_, nullptr, dynamic_shared_bytes, thread_limit));
  return best;
}

Result<Module> Module::compile(Device& device, const std::string& ptx) {
  JitLog errors;
  std::array options = {kJitErrorLog, kJitErrorLogBytes};
  std::array values = {errors.buffer(), errors.capacity()};
  RawModule* raw = nullptr;
  Result<void> loaded = device.call(&Api::cuModuleLoadDataEx, &raw, ptx.c_str(), static_cast<unsigned>(options.size()),
                                    options.data(), values.data());
  if (loaded) return Module(device, raw);

  DriverError error = loaded.error();
  if (std::string said = errors.line(); !said.empty()) error.message += ": " + said;
  return error;
}

Result<Function> Module::function(const std::string& name) const {
  Device& device = module_.device();
  RawFunction* raw = nullptr;
  CRATON_TRY(device.call(&Api::cuModuleGetFunction, &raw, module_.get(), name.c_str()));
  FunctionAttributes attributes;
  for (auto [attribute, value] : {std::pair{kFunctionMaxThreads, &attributes.max_threads_per_block},
                                  {kFunctionRegisters, &attributes.registers}}) {
    CRATON_TRY(device.call(&Api::cuFuncGetAttribute, value, attribute, raw));
  }
  return Function(device, raw, attributes);
}

}  // namespace craton::cuda
