#include <algorithm>
#include <cstring>

#include "offload-cache/dispatch/sequence.hpp"
#include "offload-cache/dispatch/step.hpp"
#include "offload-cache/dispatch/time_loop.hpp"
#include "offload-cache/gpu/resident/evaluator.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/observe/timeline.hpp"

namespace craton::offload {
namespace {

using Stop = Progress::Stop;

// About what one thread of a device does in the time of a launch.
constexpr double kMostOperationsOfOnePoint = 3000;

// A copy of a column in memory that a device can keep.
class KeptColumn {
 public:
  explicit KeptColumn(const analyzer::Buffer& column) : column_(column), memory_(column.element, column.length, true) {}

  explicit operator bool() const { return static_cast<bool>(memory_); }

  // Returns its reference.
  uint64_t fill() const {
    copy(column_, own(), touched(column_));
    return memory_.reference();
  }

  void write_back() const {
    analyzer::Buffer results = own();
    results.read = std::exchange(results.written, {});
    Residency::fetch(results);
    copy(results, column_, column_.written);
  }

 private:
  analyzer::Buffer own() const {
    analyzer::Buffer buffer = column_;
    buffer.reference = memory_.reference();
    return buffer;
  }

  static void copy(const analyzer::Buffer& from, const analyzer::Buffer& to, analyzer::Extent elements) {
    if (elements.empty()) return;
    const int64_t size = classfile::size_of(from.element);
    std::memcpy(java_elements(to) + elements.begin * size, java_elements(from) + elements.begin * size,
                elements.size() * size);
  }

  const analyzer::Buffer& column_;
  Temporary memory_;
};

// A step that has begun must end, so the host makes what the device leaves. The result is the device's.
Progress run_pass(const Pass& pass, const analyzer::Frame& frame_of_stages) {
  PlanTargets& stage = *pass.stage;
  const analyzer::Binding& binding = pass.bound.binding;
  std::vector<uint64_t> slots = *pass.slots;
  const analyzer::Frame frame = {slots, frame_of_stages.array_length};
  const timeline::Span span("launch", stage.stats.name());
  Progress progress = stage.on_device->run(frame, binding, {stage.on_device->choose_residents(binding)});
  if (progress.outer_trips == binding.grid.trips[0]) return progress;
  analyzer::advance(stage.plan, frame, progress.outer_trips, {});
  const analyzer::Binding rest = analyzer::bind_prefix(stage.plan, frame, binding.grid.trips[0] - progress.outer_trips);
  std::ranges::for_each(rest.buffers, Residency::fetch);
  evaluate_plan(stage.plan, rest);
  progress.stop = Stop::Failed;
  return progress;
}

Progress run_steps(PlanTargets& targets, const analyzer::Frame& frame_of_stages, int64_t steps) {
  Progress whole;
  for (Step step; whole.outer_trips < steps && whole.stop == Stop::Finished; ++whole.outer_trips) {
    Result<Step> next = bind_step(targets, frame_of_stages, whole.outer_trips, step);
    if (!next) return whole.outer_trips > 0 ? whole : Progress{.stop = Stop::Failed, .cause = next.error().message};
    step = *std::move(next);
    for (const std::shared_ptr<Pass>& pass : step) {
      Progress progress = run_pass(*pass, frame_of_stages);
      if (progress.stop == Stop::Finished || whole.stop != Stop::Finished) continue;
      whole.stop = progress.stop;
      whole.cause = std::move(progress.cause);
    }
  }
  return whole;
}

}  // namespace

std::optional<Sweep> longest_sweep(PlanTargets& targets, const analyzer::Frame& frame) {
  const auto sequence = std::make_shared<Sequence>();
  if (!sequence->make_frame(targets, frame, 1)) return std::nullopt;
  const Result<Step> step = bind_step(targets, {sequence->slots, frame.array_length}, 0, {});
  if (!step) return std::nullopt;
  std::optional<Subrange> longest;
  bool has_serial_loop = false;
  for (const std::shared_ptr<Pass>& pass : *step) {
    Subrange sweep = {.targets = pass->stage, .binding = pass->bound.binding, .sequence = sequence};
    has_serial_loop |= sweep.binding.grid.points == 1 && sweep.operations > kMostOperationsOfOnePoint;
    if (!longest || sweep.operations > longest->operations) longest = std::move(sweep);
  }
  return longest ? std::optional(Sweep{*std::move(longest), has_serial_loop}) : std::nullopt;
}

Progress run_steps_on_device(const Subrange& range, const analyzer::Frame& frame, std::span<const uint32_t> columns) {
  Sequence sequence;
  if (const Result<void> made = sequence.make_frame(*range.targets, frame, 1); !made)
    return {.stop = Stop::Failed, .cause = made.error().message};
  std::vector<KeptColumn> kept;
  for (const uint32_t slot : columns) {
    const auto buffer = std::ranges::find(range.binding.buffers, frame.slots[slot], &analyzer::Buffer::reference);
    if (buffer == range.binding.buffers.end()) continue;
    if (!kept.emplace_back(*buffer)) return {.stop = Stop::Failed, .cause = "there is no memory for its copies"};
    sequence.slots[slot] = kept.back().fill();
  }
  Progress progress = run_steps(*range.targets, {sequence.slots, frame.array_length}, range.trips());
  std::ranges::for_each(kept, &KeptColumn::write_back);
  return progress;
}

}  // namespace craton::offload
