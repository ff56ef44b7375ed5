#pragma once

#include <cstddef>
#include <memory>
#include <span>

// The system calls on pages. Each may be refused: for want of memory or of mappings, or by a sandbox such as gVisor.
namespace craton::offload {

struct Unmapper {
  size_t bytes = 0;
  void operator()(std::byte* pages) const;
};
using Mapping = std::unique_ptr<std::byte, Unmapper>;

// Whole pages of zeroes, or null.
Mapping map_zeroes(size_t bytes);

// A protection is mprotect's.
[[nodiscard]] bool protect(std::span<std::byte> pages, int protection);

// Whether move_pages is worth a try.
bool can_move_pages();

// These two give `to` new contents and a new protection, in one step for every thread. If they fail it has its old
// protection, `protection_before`, and any contents.
// The first gives it those of `from`, which stays mapped, so that nothing else can be put there.
[[nodiscard]] bool move_pages(std::byte* from, std::span<std::byte> to, int protection_before);
[[nodiscard]] bool replace_with_copy(const std::byte* from, std::span<std::byte> to, int protection,
                                     int protection_before);

// These two ignore protection, as a debugger does. They are slow, but need no new mapping.
[[nodiscard]] bool read_protected(std::span<const std::byte> from, std::byte* to);
[[nodiscard]] bool write_protected(const std::byte* from, std::span<std::byte> to);

}  // namespace craton::offload
