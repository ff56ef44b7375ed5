#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "offload-cache/gpu/resident/accounts.hpp"
#include "offload-cache/gpu/resident/launch_log.hpp"
#include "offload-cache/gpu/resident/ticket_lock.hpp"
#include "offload-cache/kernels/background.hpp"

namespace craton::offload {

// Keeps large arrays on the device between launches, and brings them back as the host touches them. An array belongs to
// the first device that keeps it. Safe from any thread; all but `note_dead` and `note_unused` may wait, and take no
// lock of the VM's.
//
// A launch goes to its thread's queue, and waits only for those in other queues with which it shares an array that
// either changes. So the results are those of the order of the transactions, which is the order of the log.
//
// Whoever holds the mutex must not touch a Java array, since the fault would need it too.
class Residency {
 public:
  // 0 keeps no array.
  Residency(DeviceContext& gpu, size_t smallest_array) : gpu_(gpu), smallest_array_(smallest_array) {}

  bool is_large_enough(size_t bytes) const { return smallest_array_ != 0 && bytes >= smallest_array_; }
  // Null if this launch is to copy the array plainly.
  vm::PagedArray* candidate(const analyzer::Buffer& buffer) const;
  // Whether a launch that was to have it resident cannot fall back on a plain copy, since the host has made none.
  static bool needs_gathering(const analyzer::Buffer& buffer) {
    return Column::slab_table_of(buffer.reference) != nullptr;
  }
  Migration price_migration(vm::PagedArray& candidate, const analyzer::Buffer& buffer);

  // How often the host has fetched much of an array between two launches that write it. It never waits.
  uint32_t round_trips() const { return round_trips_.load(std::memory_order_relaxed); }

  // Brings back what the CPU is about to touch, which is quicker than faults.
  static void fetch(const analyzer::Buffer& buffer);
  // For a ResidentArray.
  void open(ResidentArray& resident);
  void note_dead(ResidentArray& resident);
  void note_unused(ResidentArray& resident, std::vector<std::span<std::byte>> pages);
  bool has_any_of(const ResidentArray& resident);
  void fetch_all(ResidentArray& resident);
  // Drops the device's copy unread, which leaves any elements in the host's.
  void discard(ResidentArray& resident, bool frees_memory);
  // For an array whose every element is written before it is next read. Nothing moves, and nothing is unprotected.
  void forget_results(ResidentArray& resident);

  // Evicts the arrays that were used longest ago, if the pool has no room. Call it during a DeviceContext::Scope.
  cuda::Result<cuda::DeviceBuffer> take_memory(size_t bytes);

  // Waits for the launches that are queued, so that their times are known and their errors seen.
  void drain();

  // The calling thread's, on every device.
  static void choose_queue(size_t queue);
  // As `drain`, for that queue alone, and without holding up the others.
  void drain_own_queue();

  // One launch's use of resident arrays, within a DeviceContext::Scope. It holds the mutex, and commits or is undone.
  class Transaction {
   public:
    // The code of an error after which nothing has run, as far as Java can tell, and plain copies may still do.
    static constexpr int kRefused = -1;

    explicit Transaction(Residency& residency);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    // Gives the array memory on the device and protects its pages. Null if it cannot be resident after all.
    ResidentArray* admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer);
    // Sends what the device lacks, ahead of whatever is queued on `bus()` later.
    cuda::Result<void> upload(std::span<const LoggedLaunch::Operand> operands, const analyzer::Binding& binding,
                              NestStats& stats);
    LaunchQueue& queue() { return residency_.queues_[queue_]; }
    Bus& bus() { return *queue().bus; }

    // From here on, unless one of the next three is called, the device's copies cannot be trusted.
    void begin_writing() { is_writing_ = true; }
    // It is refused if the log has no room, and then counts as never called.
    cuda::Result<void> commit(LoggedLaunch launch, NestStats& stats);
    void undo() { is_writing_ = false; }

    // The CPU cannot replay a hand-written kernel, so what one writes goes to the host at once, and is no launch's to
    // recompute. `contents` are all the array's elements, as the device now has them.
    void checkpoint(ResidentArray& resident, std::span<const std::byte> contents);

    // For a launch that is not waited for.
    cuda::Result<void> leave_running(std::vector<cuda::DeviceBuffer>& memory, std::optional<KernelTimer> timer);
    cuda::Result<void> wait() { return residency_.wait(residency_.queues_[queue_]); }

    // Called once the launch has ended: commits or undoes, unless there is an error. It may queue more work, if it
    // waits for that too.
    using Conclusion = std::function<void(const cuda::Result<void>& waited)>;
    // Releases the mutex while it waits. Another thread that needs these arrays then calls `conclusion` itself.
    void wait_then(const Conclusion& conclusion);

   private:
    friend class Residency;

    struct Use {
      ResidentArray* resident;
      bool writes;
      const SlabTable* table;  // May be null.
    };

    bool suits_other_uses(const ResidentArray& resident, const analyzer::Buffer& buffer) const;
    bool take_memory_for(ResidentArray& resident, const analyzer::Buffer& buffer);
    cuda::Result<void> arrange_rows(ResidentArray& resident, const analyzer::Buffer& table);
    cuda::Result<void> transpose(ResidentArray& resident, const analyzer::Buffer& table);

    Residency& residency_;
    const size_t queue_;
    std::vector<Use> uses_;
    const Conclusion* conclusion_ = nullptr;  // While it is paused.
    bool is_writing_ = false;
  };

 private:
  static constexpr std::string_view kSubject = "resident arrays";

  bool start(size_t queue);
  ResidentArray* resident_of(vm::PagedArray& array);
  PageFault::Answer serve(PageFault& fault);
  bool copy_scalar(ResidentArray& resident, ScalarCopy& copy);
  bool store_scalar(ResidentArray& resident, const ScalarCopy& copy);
  // False if the system will not open the pages. The data are then still safe, and a later call tries again.
  bool bring_back(ResidentArray& resident, const Reach& reach);
  void download_or_recover(ResidentArray& resident, const Reach& reach);
  cuda::Result<void> download(ResidentArray& resident, const Reach& reach);
  cuda::Result<void> download_pieces(const ResidentArray& resident, std::span<const Bus::Piece> pieces);
  void evict(ResidentArray& resident);
  void reap();
  void discard_unused_pages();
  void trim_log();
  void recover();
  bool holds_or_recover(const cuda::Result<void>& result);
  void abandon_launches();

  uint64_t last_queued() const { return is_in_transaction_ ? serial_ - 1 : serial_; }
  bool is_in_use(const ResidentArray& resident) const;
  cuda::Result<void> follow(size_t follower, size_t leader, uint64_t serial);
  cuda::Result<void> order_use(ResidentArray& resident, size_t queue, bool changes);
  cuda::Result<void> wait(LaunchQueue& queue);
  cuda::Result<void> wait_unlocked(LaunchQueue& queue);
  void drain(LaunchQueue& queue, bool unlocks = false);
  void free_memory_of(ResidentArray& resident);
  void give_back_memory_of(ResidentArray& resident);

  void conclude(Transaction& paused, const cuda::Result<void>& waited);
  void conclude_users_of(const ResidentArray& resident, bool readers_too);

  static inline std::atomic<size_t> all_mappings_ = 0;  // Of every device.
  static inline thread_local size_t own_queue_ = 0;

  DeviceContext& gpu_;
  const size_t smallest_array_;
  TicketLock mutex_;

  bool has_fault_server_ = false;
  std::array<LaunchQueue, kLaunchQueues> queues_;  // The first has the stores of single elements too.
  std::optional<Bus> uploads_;
  std::optional<Bus> downloads_;
  std::map<const std::byte*, std::unique_ptr<ResidentArray>> arrays_;  // By their first byte.
  size_t dirty_arrays_ = 0;
  std::atomic<uint32_t> round_trips_ = 0;
  LaunchLog log_;
  Transposer transposer_;

  uint64_t serial_ = 0;  // The latest transaction's serial number.
  bool is_in_transaction_ = false;
  std::vector<Transaction*> paused_;

  std::mutex dead_mutex_;
  std::vector<ResidentArray*> dead_;
  std::map<ResidentArray*, std::vector<std::span<std::byte>>> unused_pages_;
  Background reaper_{"craton-reaper"};
};

}  // namespace craton::offload
