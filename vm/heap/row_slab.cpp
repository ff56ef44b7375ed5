#include "vm/heap/row_slab.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "vm/heap/colouring.hpp"
#include "vm/runtime/alignment.hpp"

namespace craton::vm {
namespace {

// A row that outlives the others keeps one or two pages, so rows must not be much shorter than that.
constexpr size_t kShortestRowsInSmallestSlab = 1024;
// Each takes two of the 65,530 mappings that a process has.
constexpr size_t kMostSlabs = 4096;
// A slab is broken up once one row in so many has died.
constexpr int64_t kRowsPerDeadRow = 4;

std::atomic<size_t> smallest_slab = 0;

}  // namespace

constinit std::array<std::atomic<RowSlab::Leaf*>, RowSlab::kLeaves> RowSlab::directory_ = {};

void set_smallest_slab(size_t bytes) { smallest_slab = bytes; }

RowLayout RowLayout::of(int64_t rows, int64_t row_bytes) {
  const size_t bytes = sizeof(Array) + row_bytes;
  const size_t pitch = bytes < kSmallestColouredArray ? align_up(bytes, sizeof(Array)) : coloured_pitch(bytes);
  return {rows, static_cast<int64_t>(pitch)};
}

RowSlab::RowSlab(size_t mapped_bytes, RowLayout layout, Class& row_class, int32_t length, State* states)
    : PagedArray(mapped_bytes),
      layout_(layout),
      header_{{static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&row_class)), 0}, length, 0},
      states_(states) {
  is_slab_ = true;
}

Object* RowSlab::find(const void* address) {
  const int64_t index = index_of(address);
  return index >= 0 && states_[index] != State::Dead ? row(index) : nullptr;
}

void RowSlab::publish(bool is_present) {
  for (size_t offset = 0; offset < pages().size(); offset += kHugePageSize) {
    const auto address = reinterpret_cast<uintptr_t>(start() + offset);
    Granule& granule = (*directory_[address / kLeafBytes])[address % kLeafBytes / kHugePageSize];
    if (is_present) granule.slab = this;
    granule.used_bytes = is_present ? std::min(pages().size() - offset, kHugePageSize) : 0;
  }
}

std::vector<std::span<std::byte>> RowSlab::pages_without_rows() {
  std::vector<std::span<std::byte>> unused;
  size_t begin = 0;
  const auto add_up_to = [&](size_t end) {
    if (begin < end) unused.push_back(pages().subspan(begin, end - begin));
  };
  for (int64_t index = 0; index < layout_.rows; ++index) {
    if (states_[index] == State::Dead) continue;
    add_up_to(layout_.header_at(index) / kPageSize * kPageSize);
    begin = align_up(layout_.header_at(index + 1), kPageSize);
  }
  add_up_to(pages().size());
  return unused;
}

std::optional<RowLayout> SlabSpace::layout_for(int64_t rows, int64_t row_bytes) {
  const auto smallest = static_cast<int64_t>(smallest_slab.load(std::memory_order_relaxed));
  const bool is_wanted = smallest > 0 && rows > 1 && row_bytes > 0 && rows > (smallest - 1) / row_bytes &&
                         row_bytes >= smallest / int64_t{kShortestRowsInSmallestSlab};
  const RowLayout layout = RowLayout::of(rows, row_bytes);
  const bool fits = rows <= INT32_MAX && rows < int64_t{RowSlab::kLeafBytes * RowSlab::kLeaves} / layout.pitch;
  return is_wanted && fits ? std::optional(layout) : std::nullopt;
}

// There is room for one more header, so that `rows * pitch` bytes of elements, from the first, lie within the pages.
size_t SlabSpace::footprint(const RowLayout& layout) {
  return kPageSize + align_up(layout.elements_at(layout.rows), kPageSize);
}

bool SlabSpace::is_full() const { return entries_.size() >= kMostSlabs; }

RowSlab* SlabSpace::take(const RowLayout& layout, Class& row_class, int32_t length) {
  const size_t size = footprint(layout);
  const size_t bytes = size - kPageSize;
  std::byte* const pages = map_pages(kPageSize, std::max(bytes, kHugePageSize));
  if (pages == nullptr) return nullptr;
  if (bytes < kHugePageSize) munmap(pages + bytes, kHugePageSize - bytes);
  try {
    const auto first = reinterpret_cast<uintptr_t>(pages);
    for (size_t leaf = first / RowSlab::kLeafBytes; leaf <= (first + bytes - 1) / RowSlab::kLeafBytes; ++leaf) {
      if (RowSlab::directory_.at(leaf) == nullptr) RowSlab::directory_[leaf] = new RowSlab::Leaf();
    }
    entries_.push_back({nullptr, std::vector<RowSlab::State>(layout.rows), size, layout.rows});
  } catch (const std::exception&) {
    munmap(pages - kPageSize, size);
    return nullptr;
  }
  Entry& entry = entries_.back();
  entry.slab = new (pages - kPageSize) RowSlab(size, layout, row_class, length, entry.states.data());
  entry.slab->publish(true);
  committed_ += size;
  return entry.slab;
}

void SlabSpace::keep_traced_marks() {
  forget_marks();
  for (Entry& entry : entries_) std::ranges::replace(entry.states, RowSlab::State::Traced, RowSlab::State::Marked);
}

void SlabSpace::forget_marks() {
  for (Entry& entry : entries_) {
    std::ranges::replace(entry.states, RowSlab::State::Marked, RowSlab::State::Live);
    entry.is_old = false;
  }
}

void SlabSpace::sweep() {
  using enum RowSlab::State;
  for (Entry& entry : entries_) {
    if (std::exchange(entry.is_old, true)) continue;
    std::ranges::replace(entry.states, Live, Dead);
    const int64_t live_rows = std::ranges::count(entry.states, Marked);
    if (live_rows == 0) {
      RowSlab& dead = *std::exchange(entry.slab, nullptr);
      dead.publish(false);
      dead.release();
      committed_ -= entry.committed;
    } else if (kRowsPerDeadRow * (entry.rows_with_memory - live_rows) >= entry.rows_with_memory) {
      break_up(entry, live_rows);
    }
  }
  std::erase_if(entries_, [](const Entry& entry) { return entry.slab == nullptr; });
}

// With no memory for the list of pages, it waits for the next full collection.
void SlabSpace::break_up(Entry& entry, int64_t live_rows) try {
  RowSlab& slab = *entry.slab;
  std::vector<std::span<std::byte>> unused = slab.pages_without_rows();
  size_t committed = footprint(slab.layout());
  for (const std::span<std::byte> pages : unused) committed -= pages.size();
  slab.is_pinned_for_good_ = true;
  // The kernel would fill the holes in a huge page.
  madvise(slab.pages().data(), slab.pages().size(), MADV_NOHUGEPAGE);
  if (PageOwner* const owner = slab.owner()) {
    owner->on_pages_unused(std::move(unused));
  } else {
    std::ranges::for_each(unused, discard_pages);
  }
  committed_ -= std::exchange(entry.committed, committed) - committed;
  entry.rows_with_memory = live_rows;
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace craton::vm
