#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "offload-cache/background.hpp"
#include "offload-cache/kernel_timer.hpp"
#include "offload-cache/resident/launch_log.hpp"
#include "offload-cache/resident/turnstile.hpp"

namespace craton::offload {

class Gpu;

// Keeps large arrays on the device between launches, and brings them back as the host touches them. Every launch that
// has one runs on one stream, in order. Safe from any thread; all but `bury` may wait, and take no lock of the VM's.
//
// Whoever holds the turnstile must not touch a Java array, since the fault would need it too.
class Residency {
 public:
  // 0 keeps no array.
  Residency(Gpu& gpu, size_t smallest_array) : gpu_(gpu), smallest_array_(smallest_array) {}

  // Null if this launch is to copy the array plainly.
  vm::PagedArray* candidate(const analyzer::Buffer& buffer) const;
  Stake appraise(vm::PagedArray& candidate, const analyzer::Buffer& buffer);

  // Brings back what the CPU is about to touch, which is quicker than faults.
  void fetch(const analyzer::Buffer& buffer);
  // For a Mirror.
  void open(Mirror& mirror);
  void bury(Mirror& mirror);

  // Evicts the arrays that were used longest ago, if the pool has no room. Call it during a Gpu::Visit.
  cuda::Result<cuda::DeviceBuffer> take_memory(size_t bytes);

  // Waits for the launches that are queued, so that their times are known and their errors seen.
  void drain();

  // One launch's hold on all this, during a Gpu::Visit.
  class Turn {
   public:
    explicit Turn(Residency& residency);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    // Gives the array memory on the device and protects its pages. Null if it cannot be resident after all.
    Mirror* admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer);
    // Sends what the device lacks, ahead of whatever is queued on `bus()` later.
    cuda::Result<void> upload(std::span<const LoggedLaunch::Operand> operands, const analyzer::Binding& binding,
                              Ledger& ledger);
    Bus& bus() { return *residency_.launches_; }

    // From here on, unless one of the next three is called, the device's copies cannot be trusted.
    void begin_writing() { is_writing_ = true; }
    void commit(LoggedLaunch launch, Ledger& ledger);
    void undo() { is_writing_ = false; }

    // The CPU cannot replay a hand-written kernel, so what one writes goes to the host at once, and is no launch's to
    // recompute. `contents` are all the array's elements, as the device now has them.
    void checkpoint(Mirror& mirror, std::span<const std::byte> contents);

    // For a launch that is not waited for.
    void keep_until_done(std::vector<cuda::DeviceBuffer> memory, std::optional<KernelTimer> timer);
    cuda::Result<void> wait() { return residency_.wait(); }

   private:
    Residency& residency_;
    bool is_writing_ = false;
  };

 private:
  bool start();
  Mirror& mirror_of(vm::PagedArray& array);
  bool serve(const PageFault& fault);
  void bring_back(Mirror& mirror, const Reach& reach);
  cuda::Result<void> download(Mirror& mirror, const Reach& reach);
  void evict(Mirror& mirror);
  void reap();
  void trim_log();
  cuda::Result<void> wait();
  void recover();

  Gpu& gpu_;
  const size_t smallest_array_;
  Turnstile turnstile_;

  bool has_fault_server_ = false;
  std::optional<Bus> launches_;  // With the downloads.
  std::optional<Bus> uploads_;
  std::map<const std::byte*, std::unique_ptr<Mirror>> mirrors_;  // By their first byte.
  size_t mappings_ = 0;
  size_t dirty_mirrors_ = 0;
  LaunchLog log_;

  uint64_t launch_ = 0;           // The latest turn's number.
  uint64_t last_waited_for_ = 0;  // It and all before it are done.
  bool is_in_turn_ = false;
  std::vector<cuda::DeviceBuffer> queued_memory_;
  size_t queued_bytes_ = 0;
  std::vector<KernelTimer> queued_timers_;

  std::mutex dead_mutex_;
  std::vector<Mirror*> dead_;
  Background reaper_{"craton-reaper"};
};

}  // namespace craton::offload
