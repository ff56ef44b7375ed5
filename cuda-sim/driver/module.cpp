#include "cuda-sim/driver/module.hpp"

#include <cstring>

#include "cuda-sim/driver/cubin.hpp"
#include "cuda-sim/driver/driver.hpp"

namespace craton::sim {
namespace {

constexpr int kRegistersWithoutPtxas = 32;

// A multiprocessor has four banks of registers, and gives them to warps in units of eight for each lane.
int warps_that_fit(int registers) {
  int per_warp = (std::max(registers, 1) + 7) / 8 * 8 * kWarpSize;
  return kRegistersPerMultiprocessor / 4 / per_warp * 4;
}

}  // namespace

int Kernel::max_threads() const {
  uint64_t threads = std::min<uint64_t>(kMaxThreadsPerBlock, warps_that_fit(registers) * kWarpSize);
  for (const std::optional<Dimensions>& declared : {function->max_threads, function->required_threads}) {
    if (declared) threads = std::min(threads, volume(*declared));
  }
  return static_cast<int>(threads);
}

int Kernel::blocks_per_multiprocessor(int threads, size_t dynamic_shared_bytes) const {
  if (threads > max_threads() || dynamic_shared_bytes > static_cast<size_t>(max_dynamic_shared_bytes)) return 0;
  const Profile& profile = *context->device->profile;
  int warps = (threads + kWarpSize - 1) / kWarpSize;
  int shared_bytes = function->static_shared_bytes + dynamic_shared_bytes;
  return std::min({profile.blocks_per_multiprocessor, profile.threads_per_multiprocessor / (warps * int{kWarpSize}),
                   warps_that_fit(registers) / warps,
                   profile.shared_bytes_per_multiprocessor / std::max(shared_bytes, 1)});
}

Module::Module(Driver& driver, std::string_view image, CodeForm form)
    : context(&driver.context()), variables(driver.memory) {
  int architecture = context->device->profile->architecture;
  auto [text, earlier_log] = read_image(image, architecture);
  ptx::Module syntax = ptx::parse(text, kRelease.newest_ptx_version);
  ptx_architecture = syntax.architecture;
  if (ptx_architecture > architecture) {
    throw Failure(CUDA_ERROR_INVALID_PTX,
                  fmt::format("PTX for sm_{} cannot run on sm_{}", ptx_architecture, architecture));
  }
  variables.allocate(syntax, context);
  program = compile(syntax, variables.addresses());
  variables.initialize(syntax);
  assembler_log = earlier_log.value_or("");
  for (const Profile& profile : kProfiles) {
    if (earlier_log || driver.settings.ptxas.empty()) break;
    if (profile.architecture < std::max(ptx_architecture, kOldestAssembledArchitecture)) continue;
    std::string log = assemble(driver.settings.ptxas, text, profile.architecture, form);
    if (profile.architecture == architecture) assembler_log = std::move(log);
  }
}

Kernel Module::kernel(const Function& function) {
  return {context, this, &function, registers_in_log(assembler_log, function.name).value_or(kRegistersWithoutPtxas),
          static_cast<int>(kMaxStaticSharedBytes - function.static_shared_bytes)};
}

Module::Variables::~Variables() {
  for (const auto& [name, address] : addresses_) memory_.release(address);
}

void Module::Variables::allocate(const ptx::Module& syntax, const Context* context) {
  for (const ptx::Variable& variable : syntax.variables) {
    if (variable.space == Space::Shared || addresses_.contains(variable.name)) continue;
    Allocation& allocation = memory_.allocate(context, variable.bytes);
    allocation.is_read_only = variable.space == Space::Constant;
    allocation.rename(addresses_.emplace(variable.name, allocation.address()).first->first);
  }
}

// What has no initialiser starts at zero.
void Module::Variables::initialize(const ptx::Module& syntax) {
  for (const ptx::Variable& variable : syntax.variables) {
    if (variable.space == Space::Shared) continue;
    Allocation& allocation = *memory_.find(addresses_.at(variable.name));
    uint8_t* next = allocation.define(allocation.range()).data();
    for (const ptx::Operand& element : variable.initializer) {
      uint64_t bits = initial_value(syntax, addresses_, variable, element);
      std::memcpy(next, &bits, variable.type.bytes());
      next += variable.type.bytes();
    }
  }
}

}  // namespace craton::sim
