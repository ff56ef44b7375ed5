#pragma once

#include <optional>
#include <vector>

#include "offload-cache/gpu/compiled_kernel.hpp"
#include "offload-cache/gpu/gpu.hpp"
#include "offload-cache/gpu/resident/residency.hpp"

namespace craton::offload {

struct LaunchRequest {
  const analyzer::KernelPlan& plan;
  const analyzer::Binding& binding;
  const CompiledKernel& kernel;
  Ledger& ledger;
  std::span<vm::PagedArray* const> residents = {};  // For each buffer, or empty; null for one that is copied plainly.
  CoresPlan* on_cores = nullptr;                    // Should it have to be replayed.
  double operations = 0;
  KernelTimer::Listener on_timed = {};  // Called now or much later, if it is set.
  bool must_wait = false;
  uint64_t patience = 1;  // As in ptx::Parameter.
};

struct LaunchOutcome {
  ptx::FaultRecord fault;
  std::vector<ir::Bits> partials;  // One for each reduction.
  bool collided = false;           // Two stores to a scattered array met.

  bool holds() const { return fault.finished() && !collided; }
};

// One run of a kernel, during a Gpu::Visit. It is all or nothing: Java gets the kernel's writes only if every point has
// finished, none has collided, and `finish` succeeds. It waits only if the host needs something back.
class Launch {
 public:
  // Its error when an array cannot be resident after all.
  static constexpr int kRefused = Residency::Turn::kRefused;

  Launch(Gpu& gpu, LaunchRequest request);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // Other launches may be started between these two, unless this one has a resident array.
  cuda::Result<void> start();
  cuda::Result<LaunchOutcome> finish();

 private:
  // The touched part of one Java array, on the device. Both addresses are where element 0 would be.
  struct Copy {
    const analyzer::Buffer& buffer;
    vm::PagedArray* resident;
    cuda::DevicePtr elements = 0;
    cuda::DevicePtr mask = 0;
    cuda::DevicePtr snapshot = 0;  // Of what is written, if it is resident and may have to be undone.
    size_t values_at = 0;          // Where its downloads go, among the lane's results.
    size_t mask_at = 0;

    size_t offset_of(const analyzer::Extent& extent) const { return extent.begin * classfile::size_of(buffer.element); }
    size_t bytes_of(const analyzer::Extent& extent) const { return extent.size() * classfile::size_of(buffer.element); }
    size_t mask_bytes() const { return buffer.masked ? buffer.written.size() : 0; }
    // A resident array is written in place, so its marks matter only if they are counted.
    size_t mask_bytes_wanted() const { return resident == nullptr || buffer.scattered ? mask_bytes() : 0; }
  };

  size_t record_cells() const;
  size_t status_bytes() const;
  std::byte* result_at(size_t offset) const { return lane_->results.data() + offset; }
  cuda::Stream& stream() { return (turn_ ? turn_->bus() : lane_->bus).stream(); }

  cuda::Result<void> borrow(cuda::DevicePtr& address, size_t first_byte, size_t bytes);
  cuda::Result<void> allocate();
  cuda::Result<void> upload(cuda::DevicePtr to, const std::byte* from, size_t bytes);
  cuda::Result<void> upload_status();
  cuda::Result<void> upload_plain(const Copy& copy, LoggedLaunch::Operand& operand);
  cuda::Result<void> take_turn();
  cuda::Result<void> copy_snapshots(bool restores);
  cuda::Argument argument_for(const ptx::Parameter& parameter, const ptx::Slice& slice) const;
  cuda::Result<void> start_kernel();
  cuda::Result<void> download(size_t result_offset, cuda::DevicePtr from, size_t bytes);
  cuda::Result<void> download_outputs();
  cuda::Result<void> wait();
  cuda::Result<LaunchOutcome> read_outcome();
  cuda::Result<LaunchOutcome> conclude(const cuda::Result<void>& waited);
  cuda::Result<LaunchOutcome> wait_or_queue();
  cuda::Result<void> commit_residents();

  Gpu& gpu_;
  const LaunchRequest request_;
  const ptx::Kernel& source_;
  const ptx::Geometry geometry_;
  const bool is_tentative_;

  std::optional<Lane> lane_;
  std::vector<cuda::DeviceBuffer> borrowed_;
  std::vector<Copy> copies_;  // One for each of the binding's buffers, as are the operands.
  std::vector<LoggedLaunch::Operand> operands_;
  cuda::DevicePtr status_ = 0;
  size_t result_bytes_ = 0;  // The status comes first.
  std::optional<KernelTimer> timer_;
  bool has_residents_ = false;
  bool writes_residents_ = false;
  bool is_lane_busy_ = false;
  std::optional<Residency::Turn> turn_;
};

// What a buffer that is not resident sends over the bus, in both directions; and all of a binding's.
int64_t bytes_moved(const analyzer::Buffer& buffer);
int64_t bytes_moved(const analyzer::Binding& binding);
// The device memory that a launch needs if nothing is resident.
int64_t bytes_on_device(const analyzer::Binding& binding);

}  // namespace craton::offload
