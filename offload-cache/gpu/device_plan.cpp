#include "offload-cache/gpu/device_plan.hpp"

#include <algorithm>
#include <deque>

#include "analyzer/kernel/merge.hpp"
#include "offload-cache/gpu/launch.hpp"
#include "offload-cache/gpu/watchdog.hpp"
#include "offload-cache/kernels/recovery.hpp"
#include "offload-cache/observe/clock.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"

namespace craton::offload {
namespace {

using Stop = Progress::Stop;

// The rest is for the driver, and for what a launch needs beside its arrays.
constexpr double kUsableShareOfDevice = 0.9;

// A stage's copies take far longer than its calls, and its points still fill a device.
constexpr int64_t kBytesPerStage = int64_t{8} << 20;
constexpr int64_t kFewestPointsPerStage = 1 << 18;
// What every stage needs is sent for each.
constexpr double kMostOverlapOfStages = 1.05;

constexpr char kHasNoKernel[] = "the kernel did not compile";

bool has_any(std::span<vm::PagedArray* const> residents) {
  return std::ranges::any_of(residents, [](const vm::PagedArray* each) { return each != nullptr; });
}

// One launch of several that overlap.
struct Stage {
  analyzer::Binding binding;
  std::optional<Launch> launch = {};
};

}  // namespace

int64_t DevicePlan::room() const {
  const cuda::DeviceInfo* const info = gpu_.info();
  return info != nullptr ? static_cast<int64_t>(kUsableShareOfDevice * static_cast<double>(info->memory_bytes)) : 0;
}

// A resident array has all its room at once. So if they do not all fit, only those stay that the launch needs whole.
std::vector<vm::PagedArray*> DevicePlan::choose_residents(const analyzer::Binding& binding) const {
  std::vector<vm::PagedArray*> residents;
  residents.reserve(binding.buffers.size());
  int64_t bytes = bytes_on_device(binding);
  const auto spare_bytes = [](const analyzer::Buffer& buffer) {
    return (buffer.length - hull(buffer.read, buffer.written).size()) * classfile::size_of(buffer.element);
  };
  for (const analyzer::Buffer& buffer : binding.buffers) {
    if (residents.emplace_back(gpu_.residency().candidate(buffer)) == nullptr) continue;
    bytes += spare_bytes(buffer);
    if (subject_.plan.may_fault || buffer.scattered)
      bytes += buffer.written.size() * classfile::size_of(buffer.element);
  }
  if (!gpu_.is_open() || bytes <= room()) return residents;
  for (size_t i = 0; i < residents.size(); ++i) {
    if (spare_bytes(binding.buffers[i]) > 0 || !binding.buffers[i].written.empty()) residents[i] = nullptr;
  }
  return residents;
}

LaunchRequest DevicePlan::request_for(const CompiledKernel& kernel, const analyzer::Binding& binding,
                                      const std::function<void(double)>& on_timed) const {
  LaunchRequest request = {subject_.plan, binding, kernel, subject_.ledger};
  if (!on_timed && !gpu_.times_every_kernel()) return request;
  request.on_timed = [this, on_timed, queued_at = now_nanos()](double nanos) {
    subject_.method.count({.kernel_ms = nanos / 1e6});
    subject_.ledger.on_gpu.nanos += static_cast<int64_t>(nanos);
    timeline::add_kernel(subject_.ledger.name(), queued_at, static_cast<int64_t>(nanos));
    if (on_timed) on_timed(nanos);
  };
  return request;
}

Progress DevicePlan::fail(const cuda::DriverError& error) const {
  if (error.out_of_memory()) return {.stop = Stop::NoRoom, .cause = error.message};
  gpu_.note_failure(subject_.method.title(), error.message);
  return {.stop = Stop::Failed, .cause = error.message};
}

Progress DevicePlan::run(const analyzer::Frame& frame, analyzer::Binding binding, const Manner& manner) {
  if (!has_any(manner.residents)) {
    const int64_t per_stage = trips_per_stage(frame, binding);
    if (per_stage < binding.grid.trips[0]) return run_in_stages(frame, binding.grid.trips[0], per_stage);
  }
  CompiledKernel* const kernel = kernels_.for_launch(binding);
  if (kernel == nullptr) return {.stop = Stop::Failed, .cause = kHasNoKernel};
  bool is_first = true;
  return run_up_to_fault(subject_.plan, frame, std::move(binding), [&](const analyzer::Binding& part) {
    return std::exchange(is_first, false) ? launch(*kernel, part, manner) : launch(*kernel, part, {manner.residents});
  });
}

Progress DevicePlan::launch(CompiledKernel& kernel, const analyzer::Binding& binding, const Manner& manner) {
  bool may_keep = has_any(manner.residents);
  while (const Gpu::Visit visit{gpu_}) {
    LaunchRequest request = request_for(kernel, binding, manner.on_timed);
    request.must_wait = manner.must_wait;
    if (may_keep) {
      request.residents = manner.residents;
      request.on_cores = subject_.on_cores;
      request.operations = subject_.work.operations(binding);
    }
    const uint64_t patience = request.patience = kernel.patience();
    if (const int64_t most = most_trips(kernel, patience, binding); most < binding.grid.trips[0]) {
      return {.stop = Stop::TooLong, .cause = "an iteration could outlast the device's watchdog", .most_trips = most};
    }
    cuda::Result<LaunchOutcome> outcome = [&]() -> cuda::Result<LaunchOutcome> {
      Launch launch(gpu_, std::move(request));
      CRATON_TRY(launch.start());
      return launch.finish();
    }();
    if (!outcome) {
      const bool lacks_room = outcome.error().code == Launch::kRefused || outcome.error().out_of_memory();
      if (lacks_room && std::exchange(may_keep, false)) continue;
      return fail(outcome.error());
    }
    if (!gpu_.usable()) gpu_.note_failure(subject_.method.title(), "the driver failed while tidying up after a launch");
    const ptx::FaultRecord fault = outcome->fault;
    if (outcome->collided) return {.stop = Stop::Collided};
    if (fault.finished()) return {binding.grid.trips[0], std::move(outcome->partials)};
    if (!fault.gave_up()) {
      kDetails.log(LogLevel::Debug, "{} {} in iteration {}", subject_.method.title(),
                   fault.left_loop() ? "leaves" : "throws", fault.iteration());
      return {fault.iteration(), {}, fault.left_loop() ? Stop::LeftEarly : Stop::Faulted};
    }
    kernel.grow_patience(patience);
  }
  return {.stop = Stop::Failed, .cause = "the device is closed"};
}

int64_t DevicePlan::most_trips(const CompiledKernel& kernel, uint64_t patience,
                               const analyzer::Binding& binding) const {
  if (!gpu_.device().info().has_watchdog) return binding.grid.trips[0];
  return trips_within_watchdog(gpu_.rates(), most_work_per_point(subject_.work, kernel.source(), patience, binding),
                               binding.grid);
}

// All of them, unless stages may commit one by one, and their results add up alike however the range is cut.
int64_t DevicePlan::trips_per_stage(const analyzer::Frame& frame, const analyzer::Binding& binding) const {
  const analyzer::KernelPlan& plan = subject_.plan;
  const int64_t trips = binding.grid.trips[0];
  const int64_t bytes = bytes_moved(binding);
  const int64_t stages = std::min({bytes / kBytesPerStage, binding.grid.points / kFewestPointsPerStage, trips});
  if (stages < 2 || plan.may_fault || analyzer::scatters(plan)) return trips;
  if (!plan.selections.empty() || analyzer::has_floating_sum(plan)) return trips;
  if (gpu_.device().info().has_watchdog &&
      (subject_.work.has_unbounded_loop() ||
       trips_within_watchdog(gpu_.rates(), subject_.work.per_point(binding), binding.grid) < trips)) {
    return trips;
  }
  const int64_t per_stage = (trips + stages - 1) / stages;
  const int64_t staged_bytes = stages * bytes_moved(analyzer::bind_prefix(plan, frame, per_stage));
  return static_cast<double>(staged_bytes) <= kMostOverlapOfStages * static_cast<double>(bytes) ? per_stage : trips;
}

// Each has a stream of its own, so one's upload overlaps the kernel and the download of the one before.
Progress DevicePlan::run_in_stages(const analyzer::Frame& frame, int64_t trips, int64_t per_stage) {
  const analyzer::KernelPlan& plan = subject_.plan;
  const CompiledKernel* const kernel = kernels_.general();
  const Gpu::Visit visit(gpu_);
  if (kernel == nullptr || !visit) return {.stop = Stop::Failed, .cause = kHasNoKernel};
  std::vector<uint64_t> slots(frame.slots.begin(), frame.slots.end());
  const analyzer::Frame ahead = {slots, frame.array_length};
  std::deque<Stage> stages;
  std::vector<ir::Bits> records;
  int64_t started = 0;
  int64_t made = 0;
  const auto run = [&]() -> cuda::Result<void> {
    while (made < trips) {
      for (; started < trips && stages.size() < 2; started += per_stage) {
        Stage& stage = stages.emplace_back(analyzer::bind_prefix(plan, ahead, std::min(per_stage, trips - started)));
        analyzer::advance(plan, ahead, stage.binding.grid.trips[0], {});
        CRATON_TRY(stage.launch.emplace(gpu_, request_for(*kernel, stage.binding, {})).start());
      }
      const cuda::Result<LaunchOutcome> outcome = stages.front().launch->finish();
      if (!outcome) return outcome.error();
      records.insert(records.end(), outcome->partials.begin(), outcome->partials.end());
      made += stages.front().binding.grid.trips[0];
      stages.pop_front();
    }
    return {};
  };
  const cuda::Result<void> ran = run();
  Progress progress = ran ? Progress() : fail(ran.error());
  progress.outer_trips = made;
  if (!records.empty()) progress.partials = analyzer::merge_records(plan, records);
  return progress;
}

}  // namespace craton::offload
