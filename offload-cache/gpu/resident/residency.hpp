#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "offload-cache/gpu/device/kernel_timer.hpp"
#include "offload-cache/gpu/resident/launch_log.hpp"
#include "offload-cache/gpu/resident/ticket_lock.hpp"
#include "offload-cache/kernels/background.hpp"

namespace craton::offload {

class Gpu;

// Keeps large arrays on the device between launches, and brings them back as the host touches them. An array belongs to
// the first device that keeps it. Safe from any thread; all but `bury` may wait, and take no lock of the VM's.
//
// A launch goes to its thread's queue, and waits only for those in other queues with which it shares an array that
// either changes. So the results are those of the order of the turns, which is the order of the log.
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
  static void fetch(const analyzer::Buffer& buffer);
  // For a Mirror.
  void open(Mirror& mirror);
  void bury(Mirror& mirror);
  bool has_any_of(const Mirror& mirror);
  void fetch_all(Mirror& mirror);
  // Drops the device's copy unread, which leaves any elements in the host's.
  void discard(Mirror& mirror, bool frees_memory);

  // Evicts the arrays that were used longest ago, if the pool has no room. Call it during a Gpu::Visit.
  cuda::Result<cuda::DeviceBuffer> take_memory(size_t bytes);

  // Waits for the launches that are queued, so that their times are known and their errors seen.
  void drain();

  // The calling thread's, on every device.
  static void choose_queue(size_t queue);
  // As `drain`, for that queue alone, and without holding up the others.
  void drain_own_queue();

  // One launch's hold on all this, during a Gpu::Visit.
  class Turn {
   public:
    // The code of an error after which nothing has run, as far as Java can tell, and plain copies may still do.
    static constexpr int kRefused = -1;

    explicit Turn(Residency& residency);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    // Gives the array memory on the device and protects its pages. Null if it cannot be resident after all.
    Mirror* admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer);
    // Sends what the device lacks, ahead of whatever is queued on `bus()` later.
    cuda::Result<void> upload(std::span<const LoggedLaunch::Operand> operands, const analyzer::Binding& binding,
                              Ledger& ledger);
    Bus& bus() { return *residency_.queues_[queue_].bus; }

    // From here on, unless one of the next three is called, the device's copies cannot be trusted.
    void begin_writing() { is_writing_ = true; }
    // It is refused if the log has no room, and then counts as never called.
    cuda::Result<void> commit(LoggedLaunch launch, Ledger& ledger);
    void undo() { is_writing_ = false; }

    // The CPU cannot replay a hand-written kernel, so what one writes goes to the host at once, and is no launch's to
    // recompute. `contents` are all the array's elements, as the device now has them.
    void checkpoint(Mirror& mirror, std::span<const std::byte> contents);

    // For a launch that is not waited for.
    void keep_until_done(std::vector<cuda::DeviceBuffer> memory, std::optional<KernelTimer> timer);
    cuda::Result<void> wait() { return residency_.wait(residency_.queues_[queue_]); }

    // Commits or undoes, unless it fails or is told of a failure. It may queue more work, if it waits for that too.
    using Conclusion = std::function<void(const cuda::Result<void>& waited)>;
    // Lets others have their turns while it waits. One that needs these arrays calls `conclusion` on its own thread.
    void wait_then(const Conclusion& conclusion);

   private:
    friend class Residency;

    struct Use {
      Mirror* mirror;
      bool writes;
    };

    Residency& residency_;
    const size_t queue_;
    std::vector<Use> uses_;
    const Conclusion* conclusion_ = nullptr;  // While it is paused.
    bool is_writing_ = false;
  };

 private:
  bool start(size_t queue);
  Mirror* mirror_of(vm::PagedArray& array);
  bool serve(const PageFault& fault);
  void bring_back(Mirror& mirror, const Reach& reach);
  void download_or_recover(Mirror& mirror, const Reach& reach);
  cuda::Result<void> download(Mirror& mirror, const Reach& reach);
  void evict(Mirror& mirror);
  void reap();
  void trim_log();
  void recover();
  void abandon_launches();

  uint64_t last_queued() const { return is_in_turn_ ? launch_ - 1 : launch_; }
  bool is_in_use(const Mirror& mirror) const;
  cuda::Result<void> follow(size_t follower, size_t leader, uint64_t turn);
  cuda::Result<void> order_use(Mirror& mirror, size_t queue, bool changes);
  cuda::Result<void> note_reached(LaunchQueue& queue, uint64_t turn, cuda::Result<void> waited);
  cuda::Result<void> wait(LaunchQueue& queue);
  cuda::Result<void> wait_unlocked(LaunchQueue& queue);
  void drain(LaunchQueue& queue);
  void free_memory_of(Mirror& mirror);

  void conclude(Turn& paused, const cuda::Result<void>& waited);
  void conclude_users_of(const Mirror& mirror, bool readers_too);

  Gpu& gpu_;
  const size_t smallest_array_;
  Turnstile turnstile_;

  bool has_fault_server_ = false;
  std::array<LaunchQueue, kLaunchQueues> queues_;  // The first has the downloads too.
  std::optional<Bus> uploads_;
  std::map<const std::byte*, std::unique_ptr<Mirror>> mirrors_;  // By their first byte.
  size_t dirty_mirrors_ = 0;
  LaunchLog log_;

  uint64_t launch_ = 0;  // The latest turn's number.
  bool is_in_turn_ = false;
  std::vector<Turn*> paused_;

  std::mutex dead_mutex_;
  std::vector<Mirror*> dead_;
  Background reaper_{"craton-reaper"};
};

}  // namespace craton::offload
