#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "analyzer/binding.hpp"

namespace craton::offload {

struct Unmapper {
  size_t bytes = 0;
  void operator()(std::byte* pages) const;
};
using Mapping = std::unique_ptr<std::byte, Unmapper>;

// Whole pages of zeroes, or null.
Mapping map_zeroes(size_t bytes);

// An array's pages, in chunks that are protected one by one.
//
// A hidden chunk's pages lie at another address, where they can be read and filled while the array's own faults.
// To unprotect first and then fill would let another thread see stale data.
class GuardedPages {
 public:
  enum class Guard : uint8_t { Open, ReadOnly, Hidden };

  explicit GuardedPages(std::span<std::byte> pages);

  std::span<std::byte> all() const { return pages_; }
  size_t chunks() const { return guards_.size(); }
  size_t chunk_at(int64_t offset) const { return offset / chunk_bytes_; }
  analyzer::Extent bytes_of(size_t chunk) const;
  Guard guard_of(size_t chunk) const { return guards_[chunk]; }

  // Where the byte at this offset is now. Neighbouring chunks are contiguous if both are hidden, or neither.
  std::byte* find(int64_t offset) const;

  // False if the system refuses, and then the chunk is as it was, or read-only.
  bool tighten(size_t chunk, Guard guard);
  // A refusal is fatal, since somebody needs the data.
  void loosen(size_t chunk, Guard guard);

  // The chunk's contents, in pages of their own. With `may_clear`, a hidden chunk may be left as zeroes.
  Mapping save(size_t chunk, bool may_clear);

 private:
  const std::span<std::byte> pages_;
  const int64_t chunk_bytes_;
  std::vector<Guard> guards_;
  Mapping hideout_;  // As long as the array; made at the first need.
};

}  // namespace craton::offload
