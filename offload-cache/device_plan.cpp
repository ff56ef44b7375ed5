#include "offload-cache/device_plan.hpp"

#include "offload-cache/loggers.hpp"
#include "offload-cache/recovery.hpp"

namespace craton::offload {

Progress DevicePlan::run(const analyzer::Frame& frame, analyzer::Binding binding) {
  using enum Progress::Stop;
  CompiledKernel* const compiled = kernels_.for_launch(binding);
  if (compiled == nullptr) return {.stop = Failed};
  return run_up_to_fault(plan_, frame, std::move(binding), [&](const analyzer::Binding& part) -> Progress {
    std::optional<LaunchOutcome> outcome = launch_patiently(*compiled, part);
    if (!outcome || outcome->collided) return {.stop = Failed};
    const ptx::FaultRecord fault = outcome->fault;
    if (fault.finished()) return {part.grid.trips[0], std::move(outcome->partials)};
    kDetails.log(LogLevel::Debug, "{} {} in iteration {}", method_.title(), fault.left_loop() ? "leaves" : "throws",
                 fault.iteration());
    return {fault.iteration(), {}, fault.left_loop() ? LeftEarly : Faulted};
  });
}

std::optional<LaunchOutcome> DevicePlan::launch_patiently(CompiledKernel& kernel, const analyzer::Binding& binding) {
  while (const Gpu::Visit visit{gpu_}) {
    const uint64_t patience = kernel.patience();
    cuda::Result<LaunchOutcome> outcome = launch(gpu_, {plan_, binding, kernel, method_.hints(), patience});
    if (!outcome) {
      gpu_.note_failure(method_.title(), outcome.error().message);
      break;
    }
    if (!gpu_.usable()) gpu_.note_failure(method_.title(), "the driver failed while tidying up after a launch");
    method_.count({.kernel_ms = outcome->kernel_ms});
    if (outcome->fault.finished() || !outcome->fault.gave_up()) return *std::move(outcome);
    kernel.grow_patience(patience);
  }
  return std::nullopt;
}

}  // namespace craton::offload
