#include "offload-cache/api/manual/foreign_kernel.hpp"

#include <optional>

#include "offload-cache/gpu/gpu.hpp"
#include "offload-cache/gpu/resident/residency.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/observe/clock.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "vm/heap/size_classes.hpp"

namespace craton::offload {
namespace {

constexpr int kRefused = Residency::Turn::kRefused;

constexpr size_t kResultAlignment = 64;
constexpr size_t kResultGranule = size_t{1} << 16;

}  // namespace

// The host gets nothing until all results have arrived, so a crash at any point leaves its pages, and the launch log
// that starts from them, as they were.
class ForeignKernel::Launch {
 public:
  Launch(ForeignKernel& kernel, ForeignCall& call, Lane lane)
      : kernel_(kernel), gpu_(kernel.gpu_), call_(call), lane_(std::move(lane)) {}
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  // After an error, work that was queued before it may still be using the buffers. The turn waits for its own.
  ~Launch() {
    turn_.reset();
    if (is_busy_) (void)lane_.bus.stream().synchronize();
    for (Operand& operand : operands_) gpu_.memory().give_back(std::move(operand.borrowed));
    gpu_.give_back(std::move(lane_));
  }

  cuda::Result<void> run(bool may_keep) {
    CRATON_TRY(allocate(may_keep));
    CRATON_TRY(upload_plain());
    if (has_residents()) CRATON_TRY(take_turn());
    CRATON_TRY(start());
    CRATON_TRY(download_and_wait());
    commit();
    return {};
  }

  bool has_residents() const {
    return std::ranges::any_of(operands_, [](const Operand& each) { return each.resident != nullptr; });
  }

 private:
  struct Operand {
    const ForeignCall::Array& array;
    vm::PagedArray* resident;
    Mirror* mirror = nullptr;
    cuda::DeviceBuffer borrowed = {};
    size_t result_at = 0;

    size_t bytes() const { return static_cast<size_t>(array.buffer.length) * classfile::size_of(array.buffer.element); }
    bool is_written() const { return !array.buffer.written.empty(); }
    cuda::DevicePtr address() const { return (mirror != nullptr ? mirror->memory : borrowed).address(); }
  };

  cuda::Stream& stream() { return (turn_ ? turn_->bus() : lane_.bus).stream(); }
  std::byte* result_of(const Operand& operand) const { return lane_.results.data() + operand.result_at; }

  cuda::Result<void> allocate(bool may_keep) {
    size_t result_bytes = 0;
    for (const ForeignCall::Array& array : call_.arrays) {
      Operand& operand = operands_.emplace_back(array, may_keep ? gpu_.residency().candidate(array.buffer) : nullptr);
      operand.result_at = result_bytes;
      if (operand.is_written()) result_bytes += vm::align_up(operand.bytes(), kResultAlignment);
      if (operand.resident != nullptr) continue;
      cuda::Result<cuda::DeviceBuffer> memory = gpu_.residency().take_memory(operand.bytes());
      if (!memory) return memory.error();
      operand.borrowed = *std::move(memory);
    }
    if (result_bytes <= lane_.results.size()) return {};
    lane_.results = {};
    cuda::Result<cuda::PinnedBuffer> larger =
        cuda::PinnedBuffer::allocate(gpu_.device(), vm::align_up(result_bytes, kResultGranule));
    if (!larger) return larger.error();
    lane_.results = *std::move(larger);
    return {};
  }

  // Before the turn, since reading a Java array may fault.
  cuda::Result<void> upload_plain() {
    for (const Operand& operand : operands_) {
      if (operand.resident != nullptr) continue;
      Residency::fetch(operand.array.buffer);
      timeline::Span span("upload for", kernel_.ledger_.name());
      is_busy_ = true;
      CRATON_TRY(lane_.bus.upload(operand.address(), java_elements(operand.array.buffer), operand.bytes()));
      span.add_bytes(static_cast<int64_t>(operand.bytes()));
      gpu_.count_upload(kernel_.ledger_, operand.bytes());
    }
    return {};
  }

  cuda::Result<void> take_turn() {
    const cuda::DriverError refusal = {kRefused, "an array cannot be resident"};
    turn_.emplace(gpu_.residency());
    analyzer::Binding binding;
    std::vector<LoggedLaunch::Operand> mirrors;
    for (Operand& operand : operands_) {
      if (operand.resident == nullptr) continue;
      operand.mirror = turn_->admit(*operand.resident, operand.array.buffer);
      if (operand.mirror == nullptr) return refusal;
      binding.buffers.push_back(operand.array.buffer);
      mirrors.push_back({operand.mirror});
    }
    // Making room for a later one may have met an error, which drops them all.
    if (std::ranges::any_of(operands_, [](const Operand& each) { return each.address() == 0; })) return refusal;
    turn_->begin_writing();
    CRATON_TRY(turn_->upload(mirrors, binding, kernel_.ledger_));
    return is_busy_ ? turn_->bus().follow(lane_.bus) : cuda::Result<void>();
  }

  cuda::Result<void> start() {
    for (const Operand& operand : operands_) {
      for (const size_t word : operand.array.words) call_.words[word] = operand.address();
    }
    is_busy_ = true;
    if (gpu_.times_every_kernel()) CRATON_TRY(start_timer());
    cuda::Result<void> launched = stream().launch_packed(kernel_.function_, call_.shape,
                                                         std::as_bytes(std::span(call_.words)).first(call_.bytes));
    if (!launched) {
      // A shape that the driver refuses is no reason to distrust the resident arrays.
      if (turn_ && turn_->wait()) turn_->undo();
      return launched;
    }
    ++kernel_.ledger_.on_gpu.calls;
    return timer_ ? timer_->stop(stream()) : cuda::Result<void>();
  }

  cuda::Result<void> start_timer() {
    cuda::Result<KernelTimer> timer =
        KernelTimer::start(gpu_, stream(), [&ledger = kernel_.ledger_, queued_at = now_nanos()](double nanos) {
          ledger.on_gpu.nanos += static_cast<int64_t>(nanos);
          timeline::add_kernel(ledger.name(), queued_at, static_cast<int64_t>(nanos));
        });
    if (!timer) return timer.error();
    timer_ = *std::move(timer);
    return {};
  }

  cuda::Result<void> download_and_wait() {
    const timeline::Span span("wait for", kernel_.ledger_.name());
    for (const Operand& operand : operands_) {
      if (!operand.is_written()) continue;
      CRATON_TRY(stream().download(result_of(operand), operand.address(), operand.bytes()));
      gpu_.count_download(kernel_.ledger_, operand.bytes());
    }
    CRATON_TRY(turn_ ? turn_->wait() : stream().synchronize());
    is_busy_ = false;
    return timer_ ? timer_->report() : cuda::Result<void>();
  }

  void commit() {
    if (turn_) turn_->undo();
    for (const Operand& operand : operands_) {
      if (operand.mirror == nullptr || !operand.is_written()) continue;
      turn_->checkpoint(*operand.mirror, {result_of(operand), operand.bytes()});
    }
    turn_.reset();
    for (const Operand& operand : operands_) {
      if (operand.resident != nullptr || !operand.is_written()) continue;
      copy_bytes(gpu_.copiers(), java_elements(operand.array.buffer), result_of(operand), operand.bytes());
    }
  }

  ForeignKernel& kernel_;
  Gpu& gpu_;
  ForeignCall& call_;
  Lane lane_;
  std::vector<Operand> operands_;
  std::optional<KernelTimer> timer_;
  std::optional<Residency::Turn> turn_;
  bool is_busy_ = false;
};

cuda::Result<void> ForeignKernel::configure(const ForeignCall& call) {
  const std::scoped_lock lock(mutex_);
  if (call.shape.dynamic_shared_bytes > allowed_shared_bytes_) {
    CRATON_TRY(function_.allow_dynamic_shared(static_cast<int>(call.shape.dynamic_shared_bytes)));
    allowed_shared_bytes_ = call.shape.dynamic_shared_bytes;
  }
  if (call.cache_preference != cache_preference_) {
    CRATON_TRY(function_.prefer_cache(call.cache_preference));
    cache_preference_ = call.cache_preference;
  }
  return {};
}

cuda::Result<void> ForeignKernel::run(ForeignCall& call) {
  CRATON_TRY(configure(call));
  for (bool may_keep = true;; may_keep = false) {
    cuda::Result<Lane> lane = gpu_.take_lane();
    if (!lane) return lane.error();
    Launch launch(*this, call, *std::move(lane));
    cuda::Result<void> ran = launch.run(may_keep);
    if (ran || ran.error().code != kRefused) return ran;
  }
}

}  // namespace craton::offload
