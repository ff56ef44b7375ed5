#include "offload-cache/launch.hpp"

#include <algorithm>
#include <bit>

#include "analyzer/merge.hpp"
#include "offload-cache/write_back.hpp"
#include "vm/heap/size_classes.hpp"

namespace craton::offload {
namespace {

using analyzer::Buffer;
using analyzer::Extent;

constexpr size_t kStagingAlignment = 64;
constexpr size_t kStagingGranule = size_t{1} << 16;

int64_t bytes_of(const Buffer& buffer, const Extent& extent) {
  return extent.size() * classfile::size_of(buffer.element);
}
int64_t mask_bytes_of(const Buffer& buffer) { return buffer.masked ? buffer.written.size() : 0; }

// Whether the download could include memory that neither the upload nor the kernel has set.
bool has_unset_gaps(const Buffer& buffer) {
  const bool uploaded = buffer.read.begin <= buffer.written.begin && buffer.written.end <= buffer.read.end;
  const bool dense = !buffer.masked && buffer.patterns.size() == 1 && buffer.patterns[0].axes.empty();
  return !uploaded && !dense;
}

class Launch {
 public:
  Launch(Gpu& gpu, Lane lane, const LaunchRequest& request)
      : gpu_(gpu),
        lane_(std::move(lane)),
        request_(request),
        source_(request.kernel.source()),
        geometry_(ptx::choose_geometry(source_.mapping, request.binding, request.kernel.occupancy(), request.hints)) {}
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  // After an error, work that was queued before it may still be using the buffers, and reading the Java arrays.
  ~Launch() {
    if (busy_) (void)lane_.stream.synchronize();
    for (cuda::DeviceBuffer& memory : borrowed_) gpu_.memory().give_back(std::move(memory));
    gpu_.give_back(std::move(lane_));
  }

  cuda::Result<LaunchOutcome> run() {
    CRATON_TRY(allocate());
    busy_ = true;
    CRATON_TRY(upload_status());
    for (const Copy& copy : copies_) CRATON_TRY(upload_inputs(copy));
    CRATON_TRY(start_kernel());
    CRATON_TRY(download(final_status_at_, status_, status_bytes()));
    if (request_.plan.may_fault) CRATON_TRY(lane_.stream.synchronize());
    const bool finished = !request_.plan.may_fault || fault_record().finished();
    if (finished) {
      for (const Copy& copy : copies_) CRATON_TRY(download_outputs(copy));
      CRATON_TRY(lane_.stream.synchronize());
    }
    busy_ = false;
    cuda::Result<LaunchOutcome> outcome = read_outcome();
    if (outcome && finished && !outcome->collided) {
      for (const Copy& copy : copies_) write_back(copy.buffer, staged(copy.values_at), staged(copy.mask_at));
    }
    return outcome;
  }

 private:
  // The touched part of one Java array, on the device. Both addresses are where element 0 would be.
  struct Copy {
    const Buffer& buffer;
    cuda::DevicePtr elements = 0;
    cuda::DevicePtr mask = 0;
    size_t values_at = 0;  // Where its downloads go, in the staging buffer.
    size_t mask_at = 0;

    size_t offset_of(const Extent& extent) const { return extent.begin * classfile::size_of(buffer.element); }
  };

  size_t records() const {
    if (!source_.records_by_warp) return 1;
    size_t threads = 1;
    for (size_t axis = 0; axis < geometry_.block.size(); ++axis) {
      threads *= size_t{geometry_.block[axis]} * geometry_.slices[0].grid[axis];
    }
    return threads / ptx::kWarpSize;
  }
  size_t record_cells() const { return records() * request_.plan.reductions.size(); }
  size_t status_bytes() const {
    return source_.status_cells == 0 ? 0 : (ptx::kFirstReductionCell + record_cells()) * ptx::kStatusCellBytes;
  }
  std::byte* staged(size_t offset) const { return lane_.staging.data() + offset; }
  ir::Bits* cells(size_t offset) const { return reinterpret_cast<ir::Bits*>(staged(offset)); }
  ptx::FaultRecord fault_record() const {
    return std::bit_cast<ptx::FaultRecord>(cells(final_status_at_)[ptx::kFaultCell]);
  }

  cuda::Result<void> borrow(cuda::DevicePtr& address, size_t first_byte, size_t bytes) {
    const size_t lead = bytes == 0 ? 0 : first_byte % ptx::kArrayAlignment;
    cuda::Result<cuda::DeviceBuffer> memory = gpu_.memory().take(lead + bytes);
    if (!memory) return memory.error();
    address = memory->address() + lead - first_byte;
    borrowed_.push_back(*std::move(memory));
    return {};
  }

  cuda::Result<void> allocate() {
    size_t staging_bytes = 0;
    const auto stage = [&](size_t bytes) {
      return std::exchange(staging_bytes, staging_bytes + vm::align_up(bytes, kStagingAlignment));
    };
    initial_status_at_ = stage(status_bytes());
    final_status_at_ = stage(status_bytes());
    CRATON_TRY(borrow(status_, 0, status_bytes()));
    for (const Buffer& buffer : request_.binding.buffers) {
      Copy copy = {buffer};
      CRATON_TRY(borrow(copy.elements, copy.offset_of(touched(buffer)), bytes_of(buffer, touched(buffer))));
      CRATON_TRY(borrow(copy.mask, buffer.written.begin, mask_bytes_of(buffer)));
      copy.values_at = stage(bytes_of(buffer, buffer.written));
      copy.mask_at = stage(mask_bytes_of(buffer));
      copies_.push_back(copy);
    }
    return reserve_staging(staging_bytes);
  }

  // With room to spare, since locking pages is slow and sizes often creep up.
  cuda::Result<void> reserve_staging(size_t bytes) {
    if (bytes <= lane_.staging.size()) return {};
    lane_.staging = {};
    cuda::Result<cuda::PinnedBuffer> larger =
        cuda::PinnedBuffer::allocate(gpu_.device(), vm::align_up(bytes + bytes / 8, kStagingGranule));
    if (!larger) return larger.error();
    lane_.staging = *std::move(larger);
    return {};
  }

  cuda::Result<void> upload(cuda::DevicePtr to, const std::byte* from, size_t bytes) {
    CRATON_TRY(lane_.stream.upload(to, from, bytes));
    gpu_.bytes_to_device += bytes;
    return {};
  }

  cuda::Result<void> download(size_t staging_offset, cuda::DevicePtr from, size_t bytes) {
    CRATON_TRY(lane_.stream.download(staged(staging_offset), from, bytes));
    gpu_.bytes_to_host += bytes;
    return {};
  }

  cuda::Result<void> upload_status() {
    if (source_.status_cells == 0) return {};
    ir::Bits* const status = cells(initial_status_at_);
    status[ptx::kFaultCell] = std::bit_cast<ir::Bits>(ptx::FaultRecord());
    const std::vector<analyzer::Reduction>& reductions = request_.plan.reductions;
    for (size_t i = 0; i < record_cells(); ++i) {
      status[ptx::kFirstReductionCell + i] = analyzer::identity_of(reductions[i % reductions.size()]);
    }
    return upload(status_, staged(initial_status_at_), status_bytes());
  }

  cuda::Result<void> upload_inputs(const Copy& copy) {
    const Buffer& buffer = copy.buffer;
    CRATON_TRY(lane_.stream.fill_bytes(copy.mask + buffer.written.begin, 0, mask_bytes_of(buffer)));
    const cuda::DevicePtr written = copy.elements + copy.offset_of(buffer.written);
    if (buffer.fold) {
      clear_bins(buffer, staged(copy.values_at));
      return upload(written, staged(copy.values_at), bytes_of(buffer, buffer.written));
    }
    if (has_unset_gaps(buffer)) CRATON_TRY(lane_.stream.fill_bytes(written, 0, bytes_of(buffer, buffer.written)));
    if (buffer.read.empty()) return {};
    const size_t offset = copy.offset_of(buffer.read);
    return upload(copy.elements + offset, java_elements(buffer) + offset, bytes_of(buffer, buffer.read));
  }

  cuda::Result<void> download_outputs(const Copy& copy) {
    const Buffer& buffer = copy.buffer;
    CRATON_TRY(download(copy.mask_at, copy.mask + buffer.written.begin, mask_bytes_of(buffer)));
    return download(copy.values_at, copy.elements + copy.offset_of(buffer.written), bytes_of(buffer, buffer.written));
  }

  cuda::Argument argument_for(const ptx::Parameter& parameter, const ptx::Slice& slice) const {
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

  cuda::Result<void> start_slice(const ptx::Slice& slice, const ptx::Sizes& block) {
    std::vector<cuda::Argument> arguments;
    arguments.reserve(source_.parameters.size());
    for (const ptx::Parameter& parameter : source_.parameters) arguments.push_back(argument_for(parameter, slice));
    const auto dim3 = [](const ptx::Sizes& sizes) { return cuda::Dim3{sizes[0], sizes[1], sizes[2]}; };
    return lane_.stream.launch(request_.kernel.function(), {dim3(slice.grid), dim3(block)}, arguments);
  }

  cuda::Result<void> start_kernel() {
    if (lane_.stopwatch) CRATON_TRY(lane_.stream.record(lane_.stopwatch->start));
    for (const ptx::Slice& slice : geometry_.slices) CRATON_TRY(start_slice(slice, geometry_.block));
    if (lane_.stopwatch) CRATON_TRY(lane_.stream.record(lane_.stopwatch->stop));
    return {};
  }

  cuda::Result<LaunchOutcome> read_outcome() const {
    LaunchOutcome outcome;
    if (request_.plan.may_fault) outcome.fault = fault_record();
    outcome.partials =
        analyzer::merge_records(request_.plan, {cells(final_status_at_) + ptx::kFirstReductionCell, record_cells()});
    if (outcome.fault.finished() && analyzer::scatters(request_.plan)) {
      int64_t marks = 0;
      for (const Copy& copy : copies_)
        marks += copy.buffer.scattered ? count_marks(copy.buffer, staged(copy.mask_at)) : 0;
      outcome.collided = marks != outcome.partials.back();
    }
    if (lane_.stopwatch) {
      const cuda::Result<float> elapsed = lane_.stopwatch->stop.milliseconds_since(lane_.stopwatch->start);
      if (!elapsed) return elapsed.error();
      outcome.kernel_ms = *elapsed;
    }
    return outcome;
  }

  Gpu& gpu_;
  Lane lane_;
  const LaunchRequest& request_;
  const ptx::Kernel& source_;
  const ptx::Geometry geometry_;
  std::vector<cuda::DeviceBuffer> borrowed_;
  std::vector<Copy> copies_;  // One for each of the binding's buffers.
  cuda::DevicePtr status_ = 0;
  size_t initial_status_at_ = 0;
  size_t final_status_at_ = 0;
  bool busy_ = false;
};

}  // namespace

cuda::Result<LaunchOutcome> launch(Gpu& gpu, const LaunchRequest& request) {
  cuda::Result<Lane> lane = gpu.take_lane();
  if (!lane) return lane.error();
  return Launch(gpu, *std::move(lane), request).run();
}

int64_t bytes_moved(const analyzer::Binding& binding) {
  int64_t bytes = 0;
  for (const Buffer& buffer : binding.buffers) {
    bytes += bytes_of(buffer, buffer.read) + bytes_of(buffer, buffer.written) + mask_bytes_of(buffer);
  }
  return bytes;
}

}  // namespace craton::offload
