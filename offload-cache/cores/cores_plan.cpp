#include "offload-cache/cores/cores_plan.hpp"

#include <algorithm>

#include "analyzer/kernel/merge.hpp"
#include "offload-cache/cores/private_copies.hpp"
#include "offload-cache/kernels/recovery.hpp"
#include "offload-cache/observe/clock.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/policy/prices.hpp"
#include "support/disk_cache.hpp"

namespace craton::offload {
namespace {

// Checking the guards takes a few microseconds, which is about this much work in place.
constexpr double kLeastOperations = 30'000;
constexpr double kOperationsPerCompile = prices::kCompile / prices::kInterpretedOperation;
// Fewer leave most lanes idle, and nothing to share among threads.
constexpr uint64_t kFewestPoints = 8;

// A shorter tile is not worth another core's attention, nor the cache misses that it brings there.
constexpr double kLeastTileNanos = 10'000;
// Enough that no thread is left long with the last tile.
constexpr int64_t kTilesPerThread = 32;
constexpr int kMostThreads = 1024;
// A floating-point sum is cut by the work alone, so that it rounds alike in every run and with any number of threads.
constexpr double kMostTilesOfSum = 256;

// What it takes to clear and to merge one bin, and to clear, count and commit one scattered element.
constexpr double kOperationsPerBin = 8;
constexpr double kOperationsPerScatteredElement = 24;

double elements_in(const analyzer::Binding& binding, bool (*counts)(const analyzer::Buffer&)) {
  double elements = 0;
  for (const analyzer::Buffer& buffer : binding.buffers)
    elements += counts(buffer) ? static_cast<double>(buffer.written.size()) : 0;
  return elements;
}

double operations_on_bins(const analyzer::Binding& binding) {
  return kOperationsPerBin * elements_in(binding, [](const analyzer::Buffer& each) { return each.fold.has_value(); });
}

double operations_on_marks(const analyzer::Binding& binding) {
  return kOperationsPerScatteredElement *
         elements_in(binding, [](const analyzer::Buffer& each) { return each.scattered; });
}

}  // namespace

Cores::Cores(const Options& options)
    : pool(std::min(options.cpu_threads > 0 ? options.cpu_threads : jit::available_cores(), kMostThreads)),
      vectors(static_cast<jit::VectorSet>(std::min(options.use_avx, static_cast<int>(jit::VectorSet::Avx512)))) {
  DiskCache::of_user();  // It reads the environment, which a host may change once the VM has started.
}

CoresPlan::CoresPlan(Cores& cores, MethodRecord& method, Ledger& ledger, const analyzer::KernelPlan& plan,
                     const WorkEstimate& work, std::optional<uint64_t> min_work)
    : cores_(cores),
      method_(method),
      ledger_(ledger),
      plan_(plan),
      work_(work),
      estimates_(!min_work),
      fewest_points_(min_work.value_or(std::max(kFewestPoints, work.fewest_points_for(kLeastOperations)))),
      kernels_(cores.vectors, cores.background, method, plan, min_work.has_value()),
      nanos_per_operation_(prices::kKernelOperation) {}

bool CoresPlan::is_worth(const analyzer::Binding& binding) const {
  if (static_cast<uint64_t>(binding.grid.points) < fewest_points_) return false;
  return !estimates_ ||
         work_.operations(binding) >= kLeastOperations + operations_on_bins(binding) + operations_on_marks(binding);
}

bool CoresPlan::earns_kernel(double operations) {
  return !estimates_ || operations_offered_ >= kOperationsPerCompile ||
         (operations_offered_ += operations) >= kOperationsPerCompile;
}

Progress CoresPlan::run(const analyzer::Frame& frame, analyzer::Binding binding) {
  const CoresKernels::Pick pick = pick_for(binding);
  return run_up_to_fault(plan_, frame, std::move(binding),
                         [&](const analyzer::Binding& part) { return launch_patiently(pick, part); });
}

bool CoresPlan::run_whole(const analyzer::Binding& binding) {
  return launch_patiently(pick_for(binding), binding).stop == Progress::Stop::Finished;
}

CoresKernels::Pick CoresPlan::pick_for(const analyzer::Binding& binding) {
  return kernels_.pick(binding, is_scalar(), [&] { return work_.operations(binding) * nanos_per_operation_; });
}

Progress CoresPlan::launch_patiently(CoresKernels::Pick pick, const analyzer::Binding& binding) {
  while (const jit::Kernel* const compiled = kernels_.kernel(pick, is_scalar())) {
    Progress progress = launch(pick, *compiled, binding);
    if (progress.stop != Progress::Stop::Failed || !compiled->layout.is_impatient || !has_given_up_) return progress;
  }
  return {.stop = Progress::Stop::Failed};
}

Progress CoresPlan::launch(CoresKernels::Pick pick, const jit::Kernel& kernel, const analyzer::Binding& binding) {
  using enum Progress::Stop;
  const int seats = seats_for(binding);
  Shadows shadows(cores_.pool, plan_, binding, seats);
  const auto copy = [&](const auto& action) {
    const ScopedTimer timer(ledger_.copy_nanos, ledger_.is_shown());
    return action();
  };
  if (!copy([&] { return shadows.make(); })) return {.stop = Failed, .cause = "there is no memory for its copies"};
  std::vector<std::vector<ir::Bits>> arguments(seats, binding.scalars);
  for (int seat = 0; seat < seats; ++seat) {
    for (const uint32_t buffer : binding.buffer_of) {
      arguments[seat].push_back(static_cast<ir::Bits>(shadows.elements(buffer, seat)));
      arguments[seat].push_back(static_cast<ir::Bits>(shadows.marks(buffer)));
    }
  }
  Progress progress = run_tiles(pick, kernel, binding, arguments);
  if (progress.stop == Failed) return progress;
  if (progress.stop != Finished) {
    kDetails.log(LogLevel::Debug, "{} {} in or soon after iteration {}", method_.title(),
                 progress.stop == LeftEarly ? "leaves" : "throws", progress.outer_trips);
    return progress;
  }
  if (analyzer::scatters(plan_) && shadows.count_scattered() != progress.partials.back()) return {.stop = Collided};
  copy([&] { shadows.commit(); });
  return progress;
}

// Threads that have bins, or that search, take seats, and from there take the tiles in order.
bool CoresPlan::has_seats() const {
  return plan_.may_leave ||
         std::ranges::any_of(plan_.arrays, [](const analyzer::ArrayArgument& each) { return each.fold.has_value(); });
}

int CoresPlan::seats_for(const analyzer::Binding& binding) const {
  if (!has_seats()) return 1;
  const double threads = cores_.pool.threads();
  const double operations = work_.operations(binding);
  const double worthwhile = estimates_ ? operations / (operations_on_bins(binding) + 1) : threads;
  return static_cast<int>(std::clamp(worthwhile, 1.0, std::min(threads, static_cast<double>(tiles_for(operations)))));
}

int64_t CoresPlan::tiles_for(double operations) const {
  const bool is_fixed = analyzer::has_floating_sum(plan_);
  const double most = is_fixed ? kMostTilesOfSum : static_cast<double>(kTilesPerThread * cores_.pool.threads());
  const double nanos = operations * (is_fixed ? prices::kKernelOperation : nanos_per_operation_.load());
  return static_cast<int64_t>(estimates_ ? std::clamp(nanos / kLeastTileNanos, 1.0, most) : most);
}

Progress CoresPlan::run_tiles(CoresKernels::Pick pick, const jit::Kernel& kernel, const analyzer::Binding& binding,
                              const std::vector<std::vector<ir::Bits>>& arguments) {
  const ScopedTimer timer(ledger_.on_cores.nanos, ledger_.is_shown());
  const double operations = work_.operations(binding);
  const ir::Tiling tiling(binding.grid.trips, kernel.layout.schedule, tiles_for(operations));
  std::vector<ir::Bits> partials(tiling.count() * plan_.reductions.size());
  jit::FaultRecord fault;
  std::atomic<int64_t> nanos = 0;
  const bool is_on_trial = kernel.layout.lanes_may_idle && !analyzer::has_floating_sum(plan_);
  const auto run_tile = [&](int64_t index, int64_t seat) {
    const ir::Tile tile = tiling[index];
    if (tile.begin[0] >= fault.lowest) return;
    const jit::Kernel* const scalar = is_on_trial && trial_.runs_scalar(index) ? kernels_.kernel(pick, true) : nullptr;
    const int64_t start = now_nanos();
    (scalar != nullptr ? *scalar : kernel)
        .entry(arguments[seat].data(), &tile, partials.data() + index * plan_.reductions.size(), &fault);
    const int64_t taken = now_nanos() - start;
    nanos += taken;
    if (is_on_trial) trial_.record(scalar != nullptr, static_cast<double>(taken), tile.points());
  };
  if (has_seats()) {
    std::atomic<int64_t> next = 0;
    cores_.pool.run(std::ssize(arguments), [&](int64_t seat) {
      for (int64_t index = next++; index < tiling.count(); index = next++) run_tile(index, seat);
    });
  } else {
    // What the last launch touched last is the likeliest to be in the cache still.
    cores_.pool.run(
        tiling.count(), [&](int64_t index) { run_tile(index, 0); }, !plan_.may_fault && launches_++ % 2 == 1);
  }
  if (fault.gave_up != 0) {
    has_given_up_ = true;
    return {.stop = Progress::Stop::Failed};
  }
  if (fault.lowest != jit::kNoFault) {
    return {fault.lowest, {}, fault.lowest == fault.lowest_exit ? Progress::Stop::LeftEarly : Progress::Stop::Faulted};
  }
  nanos_per_operation_ = static_cast<double>(nanos) / operations;
  kernels_.record(pick, nanos_per_operation_);
  return {binding.grid.trips[0], analyzer::merge_records(plan_, partials)};
}

}  // namespace craton::offload
