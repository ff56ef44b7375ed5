#include "vm/runtime/low_memory.hpp"

#include <sys/mman.h>

#include <array>
#include <mutex>
#include <utility>

#include "vm/runtime/alignment.hpp"

namespace craton::vm {
namespace {

constexpr size_t kChunkSize = size_t{1} << 20;
constexpr size_t kCacheLine = 64;

std::mutex mutex;
std::byte* next = nullptr;
size_t left = 0;
// By their number of cache lines. Each holds the address of the next.
std::array<void*, 32> free_lists;

}  // namespace

void* allocate_low(size_t bytes) {
  bytes = align_up(bytes, kCacheLine);
  const std::scoped_lock lock(mutex);
  void*& first_free = free_lists.at(bytes / kCacheLine);
  if (first_free != nullptr) return std::exchange(first_free, *static_cast<void**>(first_free));
  if (bytes > left) {
    void* chunk = mmap(nullptr, kChunkSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    if (chunk == MAP_FAILED) throw std::bad_alloc();
    next = static_cast<std::byte*>(chunk);
    left = kChunkSize;
  }
  left -= bytes;
  return next + left;
}

void free_low(void* memory, size_t bytes) {
  const std::scoped_lock lock(mutex);
  void*& first_free = free_lists.at(align_up(bytes, kCacheLine) / kCacheLine);
  first_free = new (memory) void*(first_free);
}

}  // namespace craton::vm
