#include "offload-cache/gpu/resident/mappings.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "offload-cache/gpu/device/retry.hpp"
#include "vm/heap/pages.hpp"

namespace craton::offload {
namespace {

constexpr int kMove = MREMAP_MAYMOVE | MREMAP_FIXED;

bool is_limited(int resource) {
  rlimit limit = {};
  return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

// Linux before 5.7 does not know the flag, nor does gVisor.
bool knows_dont_unmap() {
  const Mapping pages = map_zeroes(2 * vm::kPageSize);
  return pages != nullptr && mremap(pages.get(), vm::kPageSize, vm::kPageSize, kMove | MREMAP_DONTUNMAP,
                                    pages.get() + vm::kPageSize) != MAP_FAILED;
}

// An mremap that fails may already have unmapped its target.
bool remap(std::byte* from, std::span<std::byte> to, int flags, int protection_before) {
  if (mremap(from, to.size(), to.size(), flags, to.data()) != MAP_FAILED) return true;
  retry_refused_call([&] {
    if (msync(to.data(), to.size(), MS_ASYNC) == 0 || errno != ENOMEM) return true;
    return mmap(to.data(), to.size(), protection_before,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) == to.data();
  });
  return false;
}

template <typename Transfer>
bool through_own_memory(const std::byte* address, size_t bytes, const Transfer& transfer) {
  const int file = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  size_t done = 0;
  for (ssize_t step = 1; done < bytes && step > 0; done += std::max<ssize_t>(step, 0)) {
    step = transfer(file, done, reinterpret_cast<off_t>(address + done));
  }
  close(file);
  return done == bytes;
}

}  // namespace

void Unmapper::operator()(std::byte* pages) const { munmap(pages, bytes); }

Mapping map_zeroes(size_t bytes) { return {vm::map_pages(0, bytes), {bytes}}; }

bool protect(std::span<std::byte> pages, int protection) {
  return mprotect(pages.data(), pages.size(), protection) == 0;
}

// mremap checks a resource limit only after it has unmapped its target, which could then not be mapped again.
bool can_move_pages() {
  static const bool is_known = knows_dont_unmap();
  return is_known && !is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA);
}

bool move_pages(std::byte* from, std::span<std::byte> to, int protection_before) {
  return remap(from, to, kMove | MREMAP_DONTUNMAP, protection_before);
}

bool replace_with_copy(const std::byte* from, std::span<std::byte> to, int protection, int protection_before) {
  Mapping copy = map_zeroes(to.size());
  if (copy == nullptr) return false;
  std::copy_n(from, to.size(), copy.get());
  if (!protect({copy.get(), to.size()}, protection) || !remap(copy.get(), to, kMove, protection_before)) return false;
  std::ignore = copy.release();  // Its address is free again, and may be another's by now.
  return true;
}

bool read_protected(std::span<const std::byte> from, std::byte* to) {
  return through_own_memory(from.data(), from.size(), [&](int file, size_t done, off_t address) {
    return pread(file, to + done, from.size() - done, address);
  });
}

bool write_protected(const std::byte* from, std::span<std::byte> to) {
  return through_own_memory(to.data(), to.size(), [&](int file, size_t done, off_t address) {
    return pwrite(file, from + done, to.size() - done, address);
  });
}

}  // namespace craton::offload
