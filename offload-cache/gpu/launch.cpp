#include "offload-cache/gpu/launch.hpp"

#include <algorithm>
#include <bit>

#include "analyzer/kernel/merge.hpp"
#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "vm/heap/size_classes.hpp"

namespace craton::offload {
namespace {

using analyzer::Buffer;

constexpr size_t kResultAlignment = 64;
constexpr size_t kResultGranule = size_t{1} << 16;

// Whether the download could include memory that neither the upload nor the kernel has set.
bool has_unset_gaps(const Buffer& buffer) {
  const bool dense = !buffer.masked && buffer.patterns.size() == 1 && buffer.patterns[0].axes.empty();
  return !buffer.read.contains(buffer.written) && !dense;
}

// Its message is short enough to need no memory.
cuda::DriverError host_out_of_memory() { return {cuda::kOutOfMemory, "out of memory"}; }

int64_t mask_bytes_of(const Buffer& buffer) { return buffer.masked ? buffer.written.size() : 0; }

}  // namespace

Launch::Launch(Gpu& gpu, LaunchRequest request)
    : gpu_(gpu),
      request_(std::move(request)),
      source_(request_.kernel.source()),
      geometry_(ptx::choose_geometry(source_.mapping, request_.binding, request_.kernel.occupancy())),
      is_tentative_(source_.may_fault || analyzer::scatters(request_.plan)),
      operands_(request_.binding.buffers.size()) {
  copies_.reserve(operands_.size());
  for (const Buffer& buffer : request_.binding.buffers) {
    vm::PagedArray* const resident = request_.residents.empty() ? nullptr : request_.residents[copies_.size()];
    copies_.push_back({buffer, resident});
    has_residents_ |= resident != nullptr;
    writes_residents_ |= resident != nullptr && !buffer.written.empty();
  }
}

// After an error, work that was queued before it may still be using the buffers. The turn waits for its own.
Launch::~Launch() {
  turn_.reset();
  if (is_lane_busy_) retry_on_bad_alloc([&] { (void)lane_->bus.stream().synchronize(); });
  for (cuda::DeviceBuffer& memory : borrowed_) gpu_.memory().give_back(std::move(memory));
  if (lane_) gpu_.give_back(*std::move(lane_));
}

size_t Launch::record_cells() const {
  size_t threads = 1;
  for (size_t axis = 0; axis < geometry_.block.size(); ++axis) {
    threads *= size_t{geometry_.block[axis]} * geometry_.slices[0].grid[axis];
  }
  return (source_.records_by_warp ? threads / ptx::kWarpSize : 1) * request_.plan.reductions.size();
}

size_t Launch::status_bytes() const {
  return source_.status_cells == 0 ? 0 : (ptx::kFirstReductionCell + record_cells()) * ptx::kStatusCellBytes;
}

cuda::Result<void> Launch::borrow(cuda::DevicePtr& address, size_t first_byte, size_t bytes) {
  if (bytes == 0) return {};
  const size_t lead = first_byte % ptx::kArrayAlignment;
  cuda::Result<cuda::DeviceBuffer> memory = gpu_.residency().take_memory(lead + bytes);
  if (!memory) return memory.error();
  address = memory->address() + lead - first_byte;
  borrowed_.push_back(*std::move(memory));
  return {};
}

cuda::Result<void> Launch::allocate() {
  const auto make_room = [&](size_t bytes) {
    return std::exchange(result_bytes_, result_bytes_ + vm::align_up(bytes, kResultAlignment));
  };
  make_room(status_bytes());
  CRATON_TRY(borrow(status_, 0, status_bytes()));
  for (Copy& copy : copies_) {
    const Buffer& buffer = copy.buffer;
    CRATON_TRY(borrow(copy.mask, buffer.written.begin, copy.mask_bytes()));
    copy.mask_at = make_room(copy.mask_bytes_wanted());
    if (copy.resident != nullptr) {
      CRATON_TRY(borrow(copy.snapshot, 0, is_tentative_ ? copy.bytes_of(buffer.written) : 0));
    } else {
      CRATON_TRY(borrow(copy.elements, copy.offset_of(touched(buffer)), copy.bytes_of(touched(buffer))));
      copy.values_at = make_room(copy.bytes_of(buffer.written));
    }
  }
  if (result_bytes_ <= lane_->results.size()) return {};
  // With room to spare, since locking pages is slow and sizes often creep up.
  lane_->results = {};
  cuda::Result<cuda::PinnedBuffer> larger =
      cuda::PinnedBuffer::allocate(gpu_.device(), vm::align_up(result_bytes_ + result_bytes_ / 8, kResultGranule));
  if (!larger) return larger.error();
  lane_->results = *std::move(larger);
  return {};
}

cuda::Result<void> Launch::upload(cuda::DevicePtr to, const std::byte* from, size_t bytes) {
  if (bytes == 0) return {};
  timeline::Span span("upload for", request_.ledger.name());
  is_lane_busy_ = true;
  CRATON_TRY(lane_->bus.upload(to, from, bytes));
  span.add_bytes(static_cast<int64_t>(bytes));
  gpu_.count_upload(request_.ledger, bytes);
  return {};
}

cuda::Result<void> Launch::upload_status() {
  if (source_.status_cells == 0) return {};
  auto* const cells = reinterpret_cast<ir::Bits*>(result_at(0));
  cells[ptx::kFaultCell] = std::bit_cast<ir::Bits>(ptx::FaultRecord());
  const std::vector<analyzer::Reduction>& reductions = request_.plan.reductions;
  for (size_t i = 0, count = record_cells(); i < count; ++i) {
    cells[ptx::kFirstReductionCell + i] = analyzer::identity_of(reductions[i % reductions.size()]);
  }
  return upload(status_, result_at(0), status_bytes());
}

cuda::Result<void> Launch::upload_plain(const Copy& copy, LoggedLaunch::Operand& operand) {
  const Buffer& buffer = copy.buffer;
  const auto clear = [&](cuda::DevicePtr to, size_t bytes) {
    is_lane_busy_ |= bytes != 0;
    return lane_->bus.stream().fill_bytes(to, 0, bytes);
  };
  CRATON_TRY(clear(copy.mask + buffer.written.begin, copy.mask_bytes_wanted()));
  if (copy.resident != nullptr) return {};

  Residency::fetch(buffer);
  const cuda::DevicePtr written = copy.elements + copy.offset_of(buffer.written);
  if (buffer.fold) {
    clear_bins(buffer, result_at(copy.values_at));
    return upload(written, result_at(copy.values_at), copy.bytes_of(buffer.written));
  }
  if (has_unset_gaps(buffer)) CRATON_TRY(clear(written, copy.bytes_of(buffer.written)));
  if (buffer.read.empty()) return {};
  std::span<const std::byte> input(java_elements(buffer) + copy.offset_of(buffer.read), copy.bytes_of(buffer.read));
  if (writes_residents_) {
    operand.input.assign(input.begin(), input.end());
    input = operand.input;
  }
  return upload(copy.elements + copy.offset_of(buffer.read), input.data(), input.size());
}

cuda::Result<void> Launch::take_turn() {
  const cuda::DriverError refusal = {kRefused, "an array cannot be resident"};
  turn_.emplace(gpu_.residency());
  for (size_t i = 0; i < copies_.size(); ++i) {
    if (copies_[i].resident == nullptr) continue;
    operands_[i].mirror = turn_->admit(*copies_[i].resident, copies_[i].buffer);
    if (operands_[i].mirror == nullptr) return refusal;
  }
  for (size_t i = 0; i < copies_.size(); ++i) {
    if (operands_[i].mirror == nullptr) continue;
    // Making room for a later one may have met an error, which drops them all.
    copies_[i].elements = operands_[i].mirror->memory.address();
    if (copies_[i].elements == 0) return refusal;
  }
  turn_->begin_writing();
  CRATON_TRY(turn_->upload(operands_, request_.binding, request_.ledger));
  if (is_lane_busy_) CRATON_TRY(turn_->bus().follow(lane_->bus));
  return copy_snapshots(false);
}

cuda::Result<void> Launch::copy_snapshots(bool restores) {
  for (const Copy& copy : copies_) {
    if (copy.snapshot == 0) continue;
    const cuda::DevicePtr written = copy.elements + copy.offset_of(copy.buffer.written);
    CRATON_TRY(stream().copy(restores ? written : copy.snapshot, restores ? copy.snapshot : written,
                             copy.bytes_of(copy.buffer.written)));
  }
  return {};
}

cuda::Argument Launch::argument_for(const ptx::Parameter& parameter, const ptx::Slice& slice) const {
  using enum ptx::Parameter::Kind;
  const analyzer::Binding& binding = request_.binding;
  switch (parameter.kind) {
    case Trips: return binding.grid.trips[parameter.index];
    case Origin: return slice.origin[parameter.index];
    case Array: return copies_[binding.buffer_of[parameter.index]].elements;
    case Mask: return copies_[binding.buffer_of[parameter.index]].mask;
    case Scalar: return binding.scalars[parameter.index];
    case Status: return status_;
    case Patience: return request_.patience;
    case Setting: return slice.settings[parameter.index];
  }
  __builtin_unreachable();
}

cuda::Result<void> Launch::start_kernel() {
  is_lane_busy_ |= !turn_;
  if (request_.on_timed) {
    cuda::Result<KernelTimer> timer = KernelTimer::start(gpu_, stream(), request_.on_timed);
    if (!timer) return timer.error();
    timer_ = *std::move(timer);
  }
  const auto dim3 = [](const ptx::Sizes& sizes) { return cuda::Dim3{sizes[0], sizes[1], sizes[2]}; };
  std::vector<cuda::Argument> arguments(source_.parameters.size());
  for (const ptx::Slice& slice : geometry_.slices) {
    for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = argument_for(source_.parameters[i], slice);
    CRATON_TRY(stream().launch(request_.kernel.function(), {dim3(slice.grid), dim3(geometry_.block)}, arguments));
  }
  return timer_ ? timer_->stop(stream()) : cuda::Result<void>();
}

cuda::Result<void> Launch::download(size_t result_offset, cuda::DevicePtr from, size_t bytes) {
  if (bytes == 0) return {};
  CRATON_TRY(stream().download(result_at(result_offset), from, bytes));
  gpu_.count_download(request_.ledger, bytes);
  return {};
}

cuda::Result<void> Launch::download_outputs() {
  for (const Copy& copy : copies_) {
    const analyzer::Extent written = copy.buffer.written;
    CRATON_TRY(download(copy.mask_at, copy.mask + written.begin, copy.mask_bytes_wanted()));
    if (copy.resident != nullptr) continue;
    CRATON_TRY(download(copy.values_at, copy.elements + copy.offset_of(written), copy.bytes_of(written)));
  }
  return {};
}

cuda::Result<void> Launch::start() try {
  cuda::Result<Lane> lane = gpu_.take_lane();
  if (!lane) return lane.error();
  lane_ = *std::move(lane);
  CRATON_TRY(allocate());
  CRATON_TRY(upload_status());
  for (size_t i = 0; i < copies_.size(); ++i) CRATON_TRY(upload_plain(copies_[i], operands_[i]));
  if (has_residents_) CRATON_TRY(take_turn());
  CRATON_TRY(start_kernel());
  CRATON_TRY(download(0, status_, status_bytes()));
  return source_.may_fault ? cuda::Result<void>() : download_outputs();
} catch (const std::bad_alloc&) {
  return host_out_of_memory();
}

cuda::Result<void> Launch::wait() { return turn_ ? turn_->wait() : stream().synchronize(); }

cuda::Result<LaunchOutcome> Launch::read_outcome() {
  if (timer_) CRATON_TRY(std::exchange(timer_, std::nullopt)->report());
  LaunchOutcome outcome;
  const auto* const cells = reinterpret_cast<const ir::Bits*>(result_at(0));
  if (source_.may_fault) outcome.fault = std::bit_cast<ptx::FaultRecord>(cells[ptx::kFaultCell]);
  if (!outcome.fault.finished()) return outcome;
  if (source_.may_fault && result_bytes_ > vm::align_up(status_bytes(), kResultAlignment)) {
    CRATON_TRY(download_outputs());
    CRATON_TRY(wait());
  }
  if (request_.plan.reductions.empty()) return outcome;
  outcome.partials = analyzer::merge_records(request_.plan, {cells + ptx::kFirstReductionCell, record_cells()});
  if (analyzer::scatters(request_.plan)) {
    int64_t marks = 0;
    for (const Copy& copy : copies_) {
      marks += copy.buffer.scattered ? count_marks(copy.buffer, result_at(copy.mask_at)) : 0;
    }
    outcome.collided = marks != outcome.partials.back();
  }
  return outcome;
}

cuda::Result<void> Launch::commit_residents() {
  return turn_->commit({&request_.plan, request_.on_cores, request_.binding, std::move(operands_), request_.operations},
                       request_.ledger);
}

// It touches no Java array, and may run on any thread.
cuda::Result<LaunchOutcome> Launch::conclude(const cuda::Result<void>& waited) try {
  if (!waited) return waited.error();
  cuda::Result<LaunchOutcome> outcome = read_outcome();
  if (!outcome || !turn_) return outcome;
  if (outcome->holds()) {
    CRATON_TRY(commit_residents());
  } else {
    CRATON_TRY(copy_snapshots(true));
    CRATON_TRY(wait());
    turn_->undo();
  }
  return outcome;
} catch (const std::bad_alloc&) {
  return host_out_of_memory();
}

cuda::Result<LaunchOutcome> Launch::wait_or_queue() try {
  cuda::Result<LaunchOutcome> outcome = LaunchOutcome();
  if (turn_ && result_bytes_ == 0 && !request_.must_wait) {
    turn_->keep_until_done(std::exchange(borrowed_, {}), std::exchange(timer_, std::nullopt));
    CRATON_TRY(commit_residents());
  } else if (const timeline::Span span("wait for", request_.ledger.name()); turn_) {
    turn_->wait_then([&](const cuda::Result<void>& waited) { outcome = conclude(waited); });
  } else {
    outcome = conclude(wait());
  }
  return outcome;
} catch (const std::bad_alloc&) {
  return host_out_of_memory();
}

cuda::Result<LaunchOutcome> Launch::finish() {
  cuda::Result<LaunchOutcome> outcome = wait_or_queue();
  if (!outcome) return outcome;
  is_lane_busy_ = false;
  turn_.reset();
  if (!outcome->holds()) return outcome;
  for (const Copy& copy : copies_) {
    if (copy.resident == nullptr) write_back(copy.buffer, result_at(copy.values_at), result_at(copy.mask_at));
  }
  return outcome;
}

int64_t bytes_moved(const Buffer& buffer) {
  return (buffer.read.size() + buffer.written.size()) * classfile::size_of(buffer.element) + mask_bytes_of(buffer);
}

int64_t bytes_moved(const analyzer::Binding& binding) {
  int64_t bytes = 0;
  for (const Buffer& buffer : binding.buffers) bytes += bytes_moved(buffer);
  return bytes;
}

int64_t bytes_on_device(const analyzer::Binding& binding) {
  int64_t bytes = 0;
  for (const Buffer& buffer : binding.buffers) {
    bytes += touched(buffer).size() * classfile::size_of(buffer.element) + mask_bytes_of(buffer);
  }
  return bytes;
}

}  // namespace craton::offload
