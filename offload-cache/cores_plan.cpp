#include "offload-cache/cores_plan.hpp"

#include <algorithm>
#include <chrono>

#include "offload-cache/loggers.hpp"
#include "offload-cache/shadow.hpp"

namespace craton::offload {
namespace {

// Checking the guards takes a few microseconds, which is about this much work in place.
constexpr double kLeastOperations = 30'000;
// The interpreter would make this many in the time that it takes to load LLVM and compile a kernel.
constexpr double kOperationsPerCompile = 10'000'000;
// Fewer leave most lanes idle, and nothing to share among threads.
constexpr uint64_t kFewestPoints = 8;

// A shorter tile is not worth another core's attention, nor the cache misses that it brings there.
constexpr double kLeastTileNanos = 10'000;
constexpr double kFirstNanosPerOperation = 0.1;
// Enough that no thread is left long with the last tile.
constexpr int64_t kTilesPerThread = 32;
constexpr int kMostThreads = 1024;

}  // namespace

Cores::Cores(const Options& options)
    : pool(std::min(options.cpu_threads > 0 ? options.cpu_threads : jit::available_cores(), kMostThreads)),
      vectors(static_cast<jit::VectorSet>(std::min(options.use_avx, static_cast<int>(jit::VectorSet::Avx512)))) {}

CoresPlan::CoresPlan(Cores& cores, MethodRecord& method, const analyzer::KernelPlan& plan, const WorkEstimate& work,
                     std::optional<uint64_t> min_work)
    : cores_(cores),
      method_(method),
      plan_(plan),
      work_(work),
      estimates_(!min_work),
      fewest_points_(min_work.value_or(std::max(kFewestPoints, work.fewest_points_for(kLeastOperations)))),
      nanos_per_operation_(kFirstNanosPerOperation) {}

bool CoresPlan::is_worth(const analyzer::Binding& binding) {
  if (static_cast<uint64_t>(binding.grid.points) < fewest_points_) return false;
  if (!estimates_) return true;
  const double operations = work_.operations(binding);
  if (operations < kLeastOperations) return false;
  return operations_offered_ >= kOperationsPerCompile || (operations_offered_ += operations) >= kOperationsPerCompile;
}

const jit::Kernel* CoresPlan::kernel() {
  std::call_once(compiled_, [this] {
    Result<jit::Kernel> kernel = jit::compile_kernel(plan_, cores_.vectors, method_.title());
    if (kernel) {
      kernel_ = *std::move(kernel);
    } else {
      kDecisions.log(LogLevel::Warn, "{} cannot run on CPU threads: {}", method_.title(), kernel.error().message);
    }
  });
  return kernel_ ? &*kernel_ : nullptr;
}

// A launch that faults has not touched the Java arrays, so the iterations before the fault can simply be run again.
Progress CoresPlan::run(const analyzer::Frame& frame, analyzer::Binding binding) {
  const jit::Kernel* const compiled = kernel();
  for (bool faulted = false; compiled != nullptr; faulted = true) {
    std::optional<Outcome> outcome = launch(*compiled, binding);
    if (!outcome) break;
    if (outcome->fault == jit::kNoFault) {
      return {binding.grid.trips[0], std::move(outcome->partials),
              faulted ? Progress::Stop::Faulted : Progress::Stop::Finished};
    }
    kDetails.log(LogLevel::Debug, "{} throws in or soon after iteration {}", method_.title(), outcome->fault);
    if (outcome->fault == 0) return {.stop = Progress::Stop::Faulted};
    binding = analyzer::bind_prefix(plan_, frame, outcome->fault);
  }
  return {.stop = Progress::Stop::Failed};
}

// There is no outcome if memory is too short for the shadows.
std::optional<CoresPlan::Outcome> CoresPlan::launch(const jit::Kernel& kernel, const analyzer::Binding& binding) {
  Shadows shadows(cores_.pool, binding);
  if (plan_.may_fault && !shadows.make()) return std::nullopt;
  std::vector<ir::Bits> arguments = binding.scalars;
  for (const uint32_t buffer : binding.buffer_of) {
    arguments.push_back(static_cast<ir::Bits>(shadows.elements(buffer)));
    arguments.push_back(static_cast<ir::Bits>(shadows.marks(buffer)));
  }
  Outcome outcome = run_tiles(kernel, binding, arguments.data());
  if (outcome.fault == jit::kNoFault) shadows.commit();
  return outcome;
}

int64_t CoresPlan::tiles_for(double operations) const {
  const auto most = static_cast<double>(kTilesPerThread * cores_.pool.threads());
  return static_cast<int64_t>(estimates_ ? std::clamp(operations * nanos_per_operation_ / kLeastTileNanos, 1.0, most)
                                         : most);
}

CoresPlan::Outcome CoresPlan::run_tiles(const jit::Kernel& kernel, const analyzer::Binding& binding,
                                        const ir::Bits* arguments) {
  const double operations = work_.operations(binding);
  const ir::Tiling tiling(binding.grid.trips, kernel.layout.schedule, tiles_for(operations));
  const size_t reductions = plan_.reductions.size();
  std::vector<ir::Bits> partials;  // For each tile.
  for (int64_t tile = 0; tile < tiling.count(); ++tile) {
    for (const analyzer::Reduction& reduction : plan_.reductions) partials.push_back(analyzer::identity_of(reduction));
  }
  jit::FaultRecord fault = jit::kNoFault;
  std::atomic<int64_t> nanos = 0;
  const auto run_tile = [&](int64_t index) {
    const ir::Tile tile = tiling[index];
    if (tile.begin[0] >= fault) return;
    const auto start = std::chrono::steady_clock::now();
    kernel.entry(arguments, &tile, partials.data() + index * reductions, &fault);
    nanos += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  };
  // What the last launch touched last is the likeliest to be in the cache still.
  cores_.pool.run(tiling.count(), run_tile, !plan_.may_fault && launches_++ % 2 == 1);
  if (fault == jit::kNoFault) nanos_per_operation_ = static_cast<double>(nanos) / operations;

  for (size_t i = 0; i < partials.size(); ++i) {
    const auto [op, type] = plan_.reductions[i % reductions];
    ir::Bits& total = partials[i % reductions];
    const ir::Bits operands[] = {total, ir::truncated(type, partials[i])};
    total = i < reductions ? operands[1] : ir::evaluate({op, type, type}, operands);
  }
  partials.resize(reductions);
  return {fault, std::move(partials)};
}

}  // namespace craton::offload
