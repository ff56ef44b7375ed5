#pragma once

#include <cstddef>

namespace craton::vm {

inline constexpr size_t kPageSize = 4096;
inline constexpr size_t kHugePageSize = size_t{2} << 20;

// Maps `prefix + bytes` of zeroes, both whole pages, and returns the address after the prefix, or null. From the size
// of a huge page up, that address is aligned to one and the kernel is asked to use them.
std::byte* map_pages(size_t prefix, size_t bytes);

}  // namespace craton::vm
