#include "offload-cache/cores/cores_kernels.hpp"

#include "cpu-jit/simd/divergence.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "offload-cache/policy/rates.hpp"

namespace craton::offload {
namespace {

constexpr Variants::Id kGeneral = Variants::kGeneral;

constexpr ir::Bits kMostUnrolledTrips = 16;

// A long loop, or a wide stride, is as fast with its size in a register.
bool gains_on_cores(analyzer::Role role, ir::Bits bits) {
  if (role == analyzer::Role::Stride) return bits >= -jit::kWidestShuffledStride && bits <= jit::kWidestShuffledStride;
  return role != analyzer::Role::TripCount || (bits > 0 && bits <= kMostUnrolledTrips);
}

}  // namespace

CoresKernels::CoresKernels(jit::VectorSet vectors, Background& background, const NestPlan& nest, bool is_forced)
    : vectors_(vectors),
      background_(background),
      nest_(nest),
      is_forced_(is_forced),
      variants_(nest.plan, {.fixes_trips = false, .gains = gains_on_cores}) {}

void CoresKernels::prepare() {
  if (!slots_[kGeneral].is_queued.exchange(true)) background_.post([this] { await(); });
}

void CoresKernels::await() {
  compiled(kGeneral, false);
  slots_[kGeneral].is_ready = true;
}

CoresKernels::Pick CoresKernels::pick(const analyzer::Binding& binding, bool is_scalar,
                                      const std::function<double()>& nanos) {
  const Variants::Id id = variants_.for_launch(
      binding, [&] { return is_forced_ ? Variants::kShareOfForcedLaunch : nanos() / prices::kVariantForCores; });
  if (id == kGeneral || is_forced_ || variants_.are_named()) return {id, true};
  Slot& slot = slots_[id];
  if (slot.is_ready) return {id, slot.trial.runs_challenger()};
  if (!slot.is_queued.exchange(true)) {
    kDetails.log(LogLevel::Debug, "{} has earned a variant", nest_.method.title());
    background_.post([this, id, is_scalar] { slots_[id].is_ready = compiled(id, is_scalar) != nullptr; });
  }
  return {kGeneral, true};
}

const jit::Kernel* CoresKernels::kernel(Pick pick, bool is_scalar) {
  const jit::Kernel* const variant = pick.runs_variant ? compiled(pick.variant, is_scalar) : nullptr;
  return variant != nullptr ? variant : compiled(kGeneral, is_scalar);
}

void CoresKernels::record(Pick pick, double nanos_per_operation) {
  if (pick.variant != kGeneral) slots_[pick.variant].trial.record(pick.runs_variant, nanos_per_operation, 1);
}

const jit::Kernel* CoresKernels::compiled(Variants::Id id, bool is_scalar) {
  LazyKernel& lazy = slots_[id].kernels[is_scalar ? 1 : 0];
  std::call_once(lazy.compiled, [&] {
    const timeline::Span span("compile for cores", nest_.method.title());
    Result<jit::Kernel> kernel =
        jit::compile_kernel(id == kGeneral ? nest_.plan : variants_.plan_of(id), vectors_, nest_.method.title(),
                            {.is_scalar = is_scalar, .unrolls = id != kGeneral});
    if (!kernel) {
      return kDecisions.log(LogLevel::Warn, "{} {} on CPU threads: {}", nest_.method.title(),
                            id == kGeneral ? "cannot run" : "does without a variant", kernel.error().message);
    }
    lazy.kernel = std::make_unique<const jit::Kernel>(*std::move(kernel));
    if (lazy.kernel->is_from_disk) nest_.method.count({.cache_hits = 1});
    if (id == kGeneral || slots_[id].is_counted.exchange(true)) return;
    nest_.method.count({.variants = 1});
    kDetails.log(LogLevel::Debug, "{} has a variant on cores for {}", nest_.method.title(), variants_.describe(id));
  });
  return lazy.kernel.get();
}

}  // namespace craton::offload
