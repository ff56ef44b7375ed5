#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "offload-cache/gpu/device/bus.hpp"
#include "offload-cache/gpu/resident/guarded_pages.hpp"
#include "offload-cache/gpu/resident/launch_queue.hpp"
#include "offload-cache/gpu/resident/page_faults.hpp"
#include "offload-cache/policy/cost_model.hpp"
#include "vm/heap/paged_array.hpp"

namespace craton::offload {

class Residency;

// The bytes of an array that a launch touches.
struct Reach {
  explicit Reach(const analyzer::Buffer& buffer);
  Reach(analyzer::Extent read, analyzer::Extent written) : read(read), written(written) {}

  analyzer::Extent read;
  analyzer::Extent written;
};

// An array's copy on the device, and which parts of each are current. All offsets are in bytes. Hold the residency's
// mutex for everything but the PageOwner's functions and `is_left_to_host`.
//
// A chunk of which the device has any part is at least read-only, so that a write drops that copy. If the device's part
// may be newer, the chunk is hidden, so that any access fetches it.
class ResidentArray final : public vm::PageOwner {
 public:
  using Extent = analyzer::Extent;
  using Guard = GuardedPages::Guard;

  struct Chunk {
    Extent valid;               // On the device.
    Extent dirty;               // The part of that which may differ from the host's.
    int32_t before_image = -1;  // See LaunchLog.
  };

  ResidentArray(Residency& residency, vm::PagedArray& array)
      : array(array), pages(array.pages()), chunks(pages.chunks()), residency_(residency) {}

  // Null for null, and for an array that has never been resident.
  static ResidentArray* of(const vm::PagedArray* array) {
    return array != nullptr ? static_cast<ResidentArray*>(array->owner()) : nullptr;
  }

  void open_pages() override;
  void on_array_collected() override;

  Residency& residency() const { return residency_; }

  // Calls `visit(chunk, read, written)` for each chunk in which either is not empty.
  template <typename Visit>
  void for_each_chunk(const Reach& reach, const Visit& visit) const {
    const Extent whole = hull(reach.read, reach.written);
    for (size_t i = pages.chunk_at(whole.begin); !whole.empty() && i <= pages.chunk_at(whole.end - 1); ++i) {
      const Extent read = intersection(reach.read, pages.bytes_of(i));
      const Extent written = intersection(reach.written, pages.bytes_of(i));
      if (!read.empty() || !written.empty()) visit(i, read, written);
    }
  }

  Migration price_migration(const analyzer::Buffer& buffer) const;

  // The three steps of a launch. After the first, which may fail, the host can neither change what it reads nor see
  // what it writes. The second adds what it sends to `bytes`. The third is for a launch that has made all its writes.
  bool protect(const Reach& reach);
  cuda::Result<void> upload(const analyzer::Buffer& buffer, Bus& bus, int64_t& bytes);
  void commit(const Reach& reach);
  bool lacks_any_of(const Reach& reach) const;

  bool is_dirty() const {
    return std::ranges::any_of(chunks, [](const Chunk& each) { return !each.dirty.empty(); });
  }
  // The chunk must not be dirty, and the log must have released it. After a refusal, `open_all` must follow.
  [[nodiscard]] bool loosen(size_t chunk, Guard guard);
  // Likewise for every chunk, as GuardedPages::open_all. The array then gets plain copies for a while.
  bool open_all();
  void note_all_open() { is_guarded_ = false; }

  // What to loosen for a fault: more than its chunk, once the host has been going through the array in order.
  Reach reach_of(const PageFault& fault);

  // Whether its next launch is to copy it plainly, since the host has kept undoing what residency saved.
  bool is_left_to_host() { return backoff_.is_paused(launches_++); }
  void leave_to_host();

  vm::PagedArray& array;
  GuardedPages pages;
  std::vector<Chunk> chunks;
  cuda::DeviceBuffer memory;
  NestStats* last_writer = nullptr;
  uint64_t last_launch = 0;
  SerialsByQueue used_at = {};
  uint64_t changed_at = 0;  // The latest transaction to write the memory, by a kernel or an upload, and its queue.
  size_t changed_in = 0;
  size_t mappings = 0;   // How many its chunks may make.
  bool is_busy = false;  // A launch before the latest may still be using the memory.
  bool is_logged = false;

 private:
  Extent replaced_by(const analyzer::Buffer& buffer) const;
  void add_missing(size_t chunk, Extent wanted, Extent replaced, std::vector<Extent>& missing) const;
  Extent read_ahead(size_t chunk);
  void judge_benefit(const Reach& reach);

  Residency& residency_;
  std::atomic<bool> is_guarded_ = false;

  size_t next_in_order_ = 0;
  size_t chunks_in_order_ = 0;
  pthread_t served_thread_ = {};
  const std::byte* served_address_ = nullptr;  // Unless that access is known to have been made.
  int64_t served_at_ = 0;

  bool was_loosened_ = false;  // Since the last launch.
  int futile_launches_ = 0;
  std::atomic<int64_t> launches_ = 0;  // Plain ones too. It is the clock of the next member.
  Backoff backoff_{backoffs::kLoss};
};

}  // namespace craton::offload
