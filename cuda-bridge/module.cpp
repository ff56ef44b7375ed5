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
  DriverError add_to(DriverError error) const {
    std::string line = text_.data();
    line.erase(line.find_last_not_of('\n') + 1);
    std::ranges::replace(line, '\n', ' ');
    if (!line.empty()) error.message += ": " + line;
    return error;
  }

 private:
  std::array<char, 4096> text_{};
};

// The link owns its image, so that is copied.
Result<std::string> link_ptx(Device& device, RawLink* link, const std::string& ptx) {
  CRATON_TRY(device.call(&Api::cuLinkAddData, link, kJitInputPtx, const_cast<char*>(ptx.c_str()), ptx.size() + 1,
                         "kernel", 0U, nullptr, nullptr));
  void* image = nullptr;
  size_t bytes = 0;
  CRATON_TRY(device.call(&Api::cuLinkComplete, link, &image, &bytes));
  return std::string(static_cast<const char*>(image), bytes);
}

}  // namespace

Result<Occupancy> Function::best_occupancy(size_t dynamic_shared_bytes, int thread_limit) const {
  Occupancy best;
  CRATON_TRY(device_->call(&Api::cuOccupancyMaxPotentialBlockSize, &best.blocks_to_fill_device, &best.threads_per_block,
                           raw_, nullptr, dynamic_shared_bytes, thread_limit));
  return best;
}

// Nothing gives their number, but an index past the last is an invalid value.
Result<std::vector<ParameterPlace>> Function::parameters() const {
  std::vector<ParameterPlace> places;
  for (ParameterPlace next;; places.push_back(next)) {
    const Result<void> found = device_->call(&Api::cuFuncGetParamInfo, raw_, places.size(), &next.offset, &next.bytes);
    if (found) continue;
    if (found.error().code == kInvalidValue) return places;
    return found.error();
  }
}

Result<void> Function::allow_dynamic_shared(int bytes) const {
  int limit = 0;
  CRATON_TRY(device_->call(&Api::cuFuncGetAttribute, &limit, kFunctionDynamicSharedBytes, raw_));
  if (bytes <= limit) return {};
  return device_->call(&Api::cuFuncSetAttribute, raw_, kFunctionDynamicSharedBytes, bytes);
}

Result<void> Function::prefer_cache(int preference) const {
  return device_->call(&Api::cuFuncSetCacheConfig, raw_, preference);
}

Result<std::string> compile_to_image(Device& device, const std::string& ptx) {
  // The driver writes to these for as long as the link lives.
  JitLog errors;
  std::array options = {kJitErrorLog, kJitErrorLogBytes, kJitLineInformation};
  std::array values = {errors.buffer(), errors.capacity(), reinterpret_cast<void*>(1)};
  RawLink* link = nullptr;
  CRATON_TRY(
      device.call(&Api::cuLinkCreate, static_cast<unsigned>(options.size()), options.data(), values.data(), &link));
  Result<std::string> image = link_ptx(device, link, ptx);
  const Result<void> destroyed = device.call(&Api::cuLinkDestroy, link);
  if (image) return destroyed ? std::move(image) : destroyed.error();
  return errors.add_to(image.error());
}

Result<Module> Module::load(Device& device, const std::string& image) {
  RawModule* raw = nullptr;
  JitLog errors;
  std::array options = {kJitErrorLog, kJitErrorLogBytes};
  std::array values = {errors.buffer(), errors.capacity()};
  const Result<void> loaded = device.call(&Api::cuModuleLoadDataEx, &raw, image.c_str(),
                                          static_cast<unsigned>(options.size()), options.data(), values.data());
  if (!loaded) return errors.add_to(loaded.error());
  return Module(device, raw);
}

Result<Module> Module::compile(Device& device, const std::string& ptx) {
  const Result<std::string> image = compile_to_image(device, ptx);
  return image ? load(device, *image) : image.error();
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

Result<Global> Module::global(const std::string& name) const {
  Global found;
  CRATON_TRY(module_.device().call(&Api::cuModuleGetGlobal, &found.address, &found.bytes, module_.get(), name.c_str()));
  return found;
}

}  // namespace craton::cuda
