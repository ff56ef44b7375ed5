#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "offload-cache/gpu/device/bus.hpp"
#include "offload-cache/gpu/resident/guarded_pages.hpp"
#include "offload-cache/gpu/resident/launch_queue.hpp"
#include "offload-cache/gpu/resident/page_faults.hpp"
#include "offload-cache/gpu/resident/row_order.hpp"
#include "offload-cache/gpu/resident/transposer.hpp"
#include "offload-cache/kernels/column.hpp"
#include "offload-cache/policy/cost_model.hpp"
#include "vm/heap/paged_array.hpp"

namespace craton::offload {

class Residency;

// The pages that a buffer's elements lie in, or stand for. Null if they are no PagedArray's.
vm::PagedArray* pages_of(const analyzer::Buffer& buffer);

// The bytes of those pages that a launch touches.
struct Reach {
  explicit Reach(const analyzer::Buffer& buffer);
  Reach(analyzer::Extent read, analyzer::Extent written) : read(read), written(written) {}

  analyzer::Extent read;
  analyzer::Extent written;
};

// The copy of an array or a slab on the device, and which parts of each are current. All offsets are in bytes, and are
// the host's. Hold the residency's mutex for everything but the PageOwner's functions and `is_left_to_host`.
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

  // How a kernel sees a buffer.
  struct View {
    int64_t offset = 0;                     // On the device, of element 0.
    std::optional<Matrix> transposed = {};  // If it gets a transposed copy of the rows that start there.
  };

  // The latest such copy. It serves until the memory changes.
  struct Transposed {
    cuda::DeviceBuffer memory;
    int32_t first_row = 0;
    int32_t positions = 0;
    Extent columns;
    uint64_t made_at = 0;
  };

  ResidentArray(Residency& residency, vm::PagedArray& array);

  // Null for null, and for an array that has never been resident.
  static ResidentArray* of(const vm::PagedArray* array) {
    return array != nullptr ? static_cast<ResidentArray*>(array->owner()) : nullptr;
  }

  void open_pages() override;
  void on_array_collected() override;
  void on_pages_unused(std::vector<std::span<std::byte>> unused) override;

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

  // These two are for a buffer that has been admitted. The address is of its element 0, or 0 if the memory is gone.
  View view_of(const analyzer::Buffer& buffer) const;
  cuda::DevicePtr address_of(const analyzer::Buffer& buffer) const;
  // The rows of a table that the device has in other places than their positions.
  int64_t misplaced_rows(const analyzer::Buffer& buffer) const;
  // The place of the row that belongs at a position.
  int64_t place_of_member(const analyzer::Buffer& table, int64_t position) const;
  cuda::Result<void> exchange_rows(int64_t a, int64_t b, cuda::Stream& stream) const;
  // Whether the buffer needs a transposed copy that has yet to be made.
  bool lacks_transposed(const analyzer::Buffer& buffer) const;
  // With room for one row on its way to another place.
  size_t bytes_on_device() const { return pages.all().size() + order.layout().pitch; }

  // The three steps of a launch. After the first, which may fail, the host can neither change what it reads nor see
  // what it writes. The second adds what it sends to `bytes`. The third is for a launch that has made all its writes.
  bool protect(const Reach& reach);
  cuda::Result<void> upload(const analyzer::Buffer& buffer, bool is_only_use, Bus& bus, int64_t& bytes);
  void commit(const Reach& reach);
  bool lacks_any_of(const Reach& reach) const;

  analyzer::Extent all_bytes() const { return {0, std::ssize(pages.all())}; }
  bool has_any() const {
    return std::ranges::any_of(chunks, [](const Chunk& each) { return !each.valid.empty(); });
  }
  bool is_dirty() const {
    return std::ranges::any_of(chunks, [](const Chunk& each) { return !each.dirty.empty(); });
  }
  // The chunk must not be dirty, and the log must have released it. After a refusal, `open_all` must follow.
  [[nodiscard]] bool loosen(size_t chunk, Guard guard);
  // Likewise for every chunk, as GuardedPages::open_all. The array then gets plain copies for a while.
  bool open_all();
  // `loosen` for every chunk, and `open_all` after a refusal.
  void loosen_all(Guard guard);
  void note_all_open() { is_guarded_ = false; }

  // Counts a fault, and says whether to move just its number: the host has been making few between launches.
  bool expects_few_faults();
  // For a number in a hidden chunk: whether it can be read from the hidden pages, and whether it can be read and
  // written on the device.
  bool host_has(Extent bytes) const;
  bool device_has(Extent bytes) const;

  // What to loosen for a fault: more than its chunk, once the host has been going through the array in order.
  Reach reach_of(const PageFault& fault);

  // Whether its next launch is to copy it plainly, since the host has kept undoing what residency saved.
  bool is_left_to_host() { return backoff_.is_paused(launches_++); }
  void leave_to_host();

  vm::PagedArray& array;
  GuardedPages pages;
  std::vector<Chunk> chunks;
  cuda::DeviceBuffer memory;
  RowOrder order;
  Transposed transposed;
  NestStats* last_writer = nullptr;
  int64_t fetched_bytes = 0;  // Since a launch last wrote it.
  uint64_t last_launch = 0;
  SerialsByQueue used_at = {};
  uint64_t changed_at = 0;  // The latest transaction to write the memory, by a kernel or an upload, and its queue.
  size_t changed_in = 0;
  std::shared_ptr<LaunchQueue::Mark> last_queued_change;
  size_t mappings = 0;   // How many its chunks may make.
  bool is_busy = false;  // A launch before the latest may still be using the memory.
  bool is_logged = false;

 private:
  Extent replaced_by(const analyzer::Buffer& buffer) const;
  void add_missing(size_t chunk, Extent wanted, Extent replaced, std::vector<Extent>& missing) const;
  Extent read_ahead(size_t chunk);
  bool is_in_header(int64_t offset) const;
  void judge_faults();
  void judge_benefit(const Reach& reach);

  Residency& residency_;
  std::atomic<bool> is_guarded_ = false;

  size_t next_in_order_ = 0;
  size_t chunks_in_order_ = 0;
  pthread_t served_thread_ = {};
  const std::byte* served_address_ = nullptr;  // Unless that access is known to have been made.
  int64_t served_at_ = 0;

  int faults_ = 0;  // Since the last launch.
  bool had_few_faults_ = false;
  int64_t visits_ = 0;  // The runs of faults between launches. It is the clock of the next member.
  Backoff scalar_backoff_{backoffs::kLoss};

  bool was_loosened_ = false;  // Since the last launch.
  int futile_launches_ = 0;
  std::atomic<int64_t> launches_ = 0;  // Plain ones too. It is the clock of the next member.
  Backoff backoff_{backoffs::kLoss};
};

}  // namespace craton::offload
