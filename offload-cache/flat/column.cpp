#include "offload-cache/flat/column.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

namespace craton::offload {
namespace {

// The elements start on a cache line, and the block's size is kept before the header.
constexpr size_t kLine = 64;
constexpr size_t kMostBytes = size_t{1} << 31;
// Fresh pages cost more than the copy that fills them, so freed blocks are kept, up to this much.
constexpr size_t kMostSpareBytes = size_t{512} << 20;

struct Spares {
  std::mutex mutex;
  std::multimap<size_t, std::byte*> by_size;
  size_t bytes = 0;
};
auto& spares = *new Spares;

std::byte* take_block(size_t size) {
  if (const std::scoped_lock lock(spares.mutex); !spares.by_size.empty()) {
    if (const auto fit = spares.by_size.lower_bound(size); fit != spares.by_size.end() && fit->first <= 2 * size) {
      spares.bytes -= fit->first;
      return spares.by_size.extract(fit).mapped();
    }
  }
  void* const block = std::aligned_alloc(kLine, size);
  if (block != nullptr) *static_cast<size_t*>(block) = size;
  return static_cast<std::byte*>(block);
}

}  // namespace

Column make_column(classfile::Type element, int64_t length) {
  const size_t bytes = length * classfile::size_of(element);
  if (length > INT32_MAX || bytes > kMostBytes) return nullptr;
  std::byte* const block = take_block((bytes + 2 * kLine - 1) / kLine * kLine);
  if (block == nullptr) return nullptr;
  Column column(new (block + kLine - sizeof(vm::Array)) vm::Array{});
  column->length = static_cast<int32_t>(length);
  return column;
}

void ColumnDeleter::operator()(vm::Array* column) const {
  std::byte* const block = column->data<std::byte>() - kLine;
  const size_t size = *reinterpret_cast<size_t*>(block);
  const std::scoped_lock lock(spares.mutex);
  spares.by_size.emplace(size, block);
  // The smallest go first, as they are the cheapest to come by again.
  for (spares.bytes += size; spares.bytes > kMostSpareBytes;) {
    const auto victim =
        spares.by_size.extract(size > kMostSpareBytes ? std::prev(spares.by_size.end()) : spares.by_size.begin());
    spares.bytes -= victim.key();
    std::free(victim.mapped());
  }
}

}  // namespace craton::offload
