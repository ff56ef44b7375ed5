// A *slab* holds all the primitive rows of one `new T[n][m]` in one mapping, at a fixed pitch, so that a PageOwner can
// treat them as one array. The rows' headers then lie in pages that may be protected. That is safe, as any access
// is, but slow: the collector never reads them, and `header_of` spares other code the need.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "vm/heap/paged_array.hpp"
#include "vm/heap/pages.hpp"

namespace craton::vm {

// Where the rows are, in bytes from the start of the slab's pages.
struct RowLayout {
  static constexpr int64_t kFirstHeader = 64 - sizeof(Array);

  // For rows whose elements take so many bytes. Each row's elements are aligned to 16 bytes at least.
  static RowLayout of(int64_t rows, int64_t row_bytes);

  int64_t header_at(int64_t row) const { return kFirstHeader + row * pitch; }
  int64_t elements_at(int64_t row) const { return header_at(row) + int64_t{sizeof(Array)}; }
  // The row whose header, elements or padding this is, or -1.
  int64_t row_at(int64_t offset) const {
    return offset >= kFirstHeader && offset < header_at(rows) ? (offset - kFirstHeader) / pitch : -1;
  }

  int64_t rows = 0;
  int64_t pitch = 0;
};

class RowSlab : public PagedArray {
 public:
  // Null unless the address is in a slab's pages. Any address will do, but a slab may die unless one of its rows is
  // kept alive. It takes no lock.
  static RowSlab* containing(const void* address) {
    const auto bits = reinterpret_cast<uintptr_t>(address);
    const Leaf* const leaf = directory_[bits / kLeafBytes % kLeaves].load(std::memory_order_acquire);
    if (leaf == nullptr || bits >= kLeafBytes * kLeaves) [[likely]] {
      return nullptr;
    }
    const Granule& granule = (*leaf)[bits % kLeafBytes / kHugePageSize];
    return bits % kHugePageSize < granule.used_bytes.load(std::memory_order_acquire) ? granule.slab : nullptr;
  }

  const RowLayout& layout() const { return layout_; }
  // What every row's header holds, but for the lock word.
  const Array& header() const { return header_; }
  Array* row(int64_t index) { return reinterpret_cast<Array*>(start() + layout_.header_at(index)); }
  int64_t offset_of(const void* address) { return static_cast<const std::byte*>(address) - start(); }
  int64_t index_of(const void* address) { return layout_.row_at(offset_of(address)); }

  // For the collector.
  bool is_marked(const Object* row) { return state_of(row).load(std::memory_order_relaxed) >= State::Marked; }
  bool is_traced(const Object* row) { return state_of(row).load(std::memory_order_relaxed) == State::Traced; }
  void mark(const Object* row) { advance(row, State::Live, State::Marked); }
  void trace(const Object* row) { advance(row, State::Marked, State::Traced); }
  // The row that an arbitrary address in the slab points into, or null.
  Object* find(const void* address);

 private:
  friend class SlabSpace;

  enum class State : uint8_t { Live, Dead, Marked, Traced };

  // A slab starts at a multiple of the size of a huge page, so each such granule of addresses has at most one.
  struct Granule {
    RowSlab* slab;
    std::atomic<size_t> used_bytes;
  };
  using Leaf = std::array<Granule, 8192>;
  static constexpr size_t kLeafBytes = std::tuple_size_v<Leaf> * kHugePageSize;
  static constexpr size_t kLeaves = (size_t{1} << 47) / kLeafBytes;

  RowSlab(size_t mapped_bytes, RowLayout layout, Class& row_class, int32_t length, State* states);

  std::byte* start() { return reinterpret_cast<std::byte*>(this) + kPageSize; }
  std::atomic_ref<State> state_of(const Object* row) { return std::atomic_ref(states_[index_of(row)]); }
  void advance(const Object* row, State from, State to) {
    if (state_of(row).load(std::memory_order_relaxed) == from) state_of(row).store(to, std::memory_order_relaxed);
  }
  void publish(bool is_present);
  std::vector<std::span<std::byte>> pages_without_rows();

  [[gnu::visibility("hidden")]] static std::array<std::atomic<Leaf*>, kLeaves> directory_;

  const RowLayout layout_;
  const Array header_;
  State* const states_;  // The space owns them.
};

// For an object's class and an array's length.
inline const Object& header_of(const Object* object) {
  const RowSlab* const slab = RowSlab::containing(object);
  return slab != nullptr ? slab->header() : *object;
}
inline const Array& header_of(const Array* array) {
  return static_cast<const Array&>(header_of(static_cast<const Object*>(array)));
}

// From now on long rows go into a slab if their elements take this many bytes in all. At first it is 0, for never.
void set_smallest_slab(size_t bytes);

// All slabs. Locking is as for BlockSpace.
class SlabSpace {
 public:
  // None if such rows are to be ordinary arrays.
  static std::optional<RowLayout> layout_for(int64_t rows, int64_t row_bytes);
  static size_t footprint(const RowLayout& layout);

  size_t committed() const { return committed_; }
  bool is_full() const;

  // The caller must give the rows their headers before it can next be stopped. Null if the system refuses.
  RowSlab* take(const RowLayout& layout, Class& row_class, int32_t length);

  // As BlockSpace's.
  void keep_traced_marks();
  void forget_marks();
  // Unmaps the slabs that have no marked row. One that has lost many is *broken up*: it stays pinned for good, and the
  // pages of its dead rows go back to the system, so that a few rows cannot hold on to the memory of all.
  void sweep();

 private:
  struct Entry {
    RowSlab* slab;
    std::vector<RowSlab::State> states;
    size_t committed;
    int64_t rows_with_memory;
    bool is_old = false;  // Every row is marked or dead.
  };

  void break_up(Entry& entry, int64_t live_rows);

  std::vector<Entry> entries_;
  size_t committed_ = 0;
};

}  // namespace craton::vm
