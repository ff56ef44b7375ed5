#include "vm/heap/large_space.hpp"

#include <sys/mman.h>

#include <cstring>

#include "vm/heap/cards.hpp"
#include "vm/heap/heap.hpp"
#include "vm/heap/paged_array.hpp"
#include "vm/heap/pages.hpp"

namespace craton::vm {
namespace {

constexpr size_t kMostSpares = 256;
// A larger array is often used only in part, and fresh pages cost nothing until they are touched.
constexpr size_t kLargestSpare = size_t{32} << 20;

Array* array_in(std::byte* mapping) { return reinterpret_cast<Array*>(mapping + kPageSize - sizeof(Array)); }

}  // namespace

LargeSpace::LargeSpace() { spares_.reserve(kMostSpares); }

size_t LargeSpace::footprint(size_t bytes) { return kPageSize + align_up(bytes - sizeof(Array), kPageSize); }

std::span<std::byte> LargeSpace::pages_of(Array* array) {
  return {array->data<std::byte>(), footprint(size_in_bytes(array)) - kPageSize};
}

// The smallest that will do, cut to size, unless that would waste most of it.
std::byte* LargeSpace::take_spare(size_t size) {
  std::span<std::byte>* best = nullptr;
  for (std::span<std::byte>& spare : spares_) {
    if (spare.size() >= size && spare.size() < (best != nullptr ? best->size() : 2 * size)) best = &spare;
  }
  if (best == nullptr) return nullptr;
  const std::span<std::byte> spare = std::exchange(*best, spares_.back());
  spares_.pop_back();
  spare_bytes_ -= spare.size();
  if (spare.size() > size) munmap(spare.data() + size, spare.size() - size);
  std::memset(spare.data(), 0, kPageSize);
  return spare.data() + kPageSize;
}

LargeSpace::Taken LargeSpace::take(size_t bytes) {
  const size_t size = footprint(bytes);
  std::byte* const reused = take_spare(size);
  std::byte* const elements = reused != nullptr ? reused : map_pages(kPageSize, size - kPageSize);
  if (elements == nullptr) return {};
  new (elements - kPageSize) PagedArray(size);
  mappings_.emplace(elements - kPageSize, size);
  committed_ += size;
  return {elements - sizeof(Array), reused == nullptr};
}

// Neither end of a mapping counts: it is also an end of the neighbour, often a stack whose bounds its thread holds.
Object* LargeSpace::find(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = mappings_.lower_bound(byte);
  if (after == mappings_.begin()) return nullptr;
  const auto& [start, size] = *std::prev(after);
  return byte < start + size ? array_in(start) : nullptr;
}

void LargeSpace::for_each_marked_array_of_references(const std::function<void(Array*)>& visit) const {
  for (const auto& [start, size] : mappings_) {
    Array* const array = array_in(start);
    if (is_marked(array) && array->klass().element_type == Type::Reference) visit(array);
  }
}

// A young array was published by a store of compiled code, or in bulk, which TSan cannot follow.
[[gnu::no_sanitize("thread")]] bool LargeSpace::trace(Object* object) {
  const bool is_old = reinterpret_cast<const volatile bool*>(object)[-1];
  return is_old && !is_traced(object) && !trace_of(object).exchange(true, std::memory_order_relaxed);
}

void LargeSpace::keep_traced_marks() {
  for (const auto& [start, size] : mappings_) mark_of(array_in(start)) = trace_of(array_in(start)).exchange(false);
}

void LargeSpace::forget_marks() {
  for (const auto& [start, size] : mappings_) mark_of(array_in(start)) = false;
}

void LargeSpace::sweep(size_t most_spare_bytes) {
  release_spares(0);
  for_each_marked_array_of_references([](Array* array) { clean_cards(pages_of(array)); });
  std::erase_if(mappings_, [&](const auto& mapping) {
    const auto& [start, size] = mapping;
    if (is_marked(array_in(start))) return false;
    committed_ -= size;
    auto& dead = *reinterpret_cast<PagedArray*>(start);
    const bool fits = spares_.size() < kMostSpares && size <= kLargestSpare && spare_bytes_ + size <= most_spare_bytes;
    if (fits && dead.owner() == nullptr) {
      spares_.emplace_back(start, size);
      spare_bytes_ += size;
    } else {
      dead.release();
    }
    return true;
  });
}

void LargeSpace::release_spares(size_t kept_bytes) {
  for (; spare_bytes_ > kept_bytes; spares_.pop_back()) {
    munmap(spares_.back().data(), spares_.back().size());
    spare_bytes_ -= spares_.back().size();
  }
}

}  // namespace craton::vm
