#include "offload-cache/kernels/populate.hpp"

#include <atomic>
#include <vector>

#include "vm/heap/pages.hpp"

namespace craton::offload {

void populate(ThreadPool& pool, std::span<const std::span<std::byte>> ranges) {
  constexpr size_t kLeastSharedBytes = size_t{256} << 10;
  std::vector<uint8_t*> firsts;
  for (const std::span<std::byte> range : ranges) {
    if (range.size() < kLeastSharedBytes) continue;
    for (size_t at = 0; at < range.size();) {
      firsts.push_back(reinterpret_cast<uint8_t*>(&range[at]));
      at += vm::kHugePageSize - reinterpret_cast<uintptr_t>(firsts.back()) % vm::kHugePageSize;
    }
  }
  pool.run(std::ssize(firsts), [&](int64_t page) { std::atomic_ref(*firsts[page]).fetch_or(0); });
}

}  // namespace craton::offload
