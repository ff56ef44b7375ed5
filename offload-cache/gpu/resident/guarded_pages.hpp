#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "offload-cache/gpu/resident/mappings.hpp"

namespace craton::offload {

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

  // False if the system refuses, and then the chunk is as it was, or read-only, or the pages are stuck.
  bool tighten(size_t chunk, Guard guard);
  // False if the system refuses. The chunk must then not be written until open_all has been called.
  [[nodiscard]] bool loosen(size_t chunk, Guard guard);
  // Opens every chunk. It splits no mapping and makes none, so it works when the process is out of them.
  // False if the system refuses even that for seconds on end, which leaves the pages stuck.
  bool open_all();
  // The contents are where `find` says, but may be inaccessible there. Only open_all ends that.
  bool is_stuck() const { return is_stuck_; }

  // Puts the chunk's contents into whole pages of a Mapping. With `may_clear`, a hidden chunk may be left as zeroes.
  void save(size_t chunk, std::byte* to, bool may_clear);

 private:
  std::span<std::byte> home_of(size_t chunk) const;
  std::span<std::byte> backing_of(size_t chunk) const;
  bool guard_home(size_t chunk, Guard guard);
  bool hide(size_t chunk);
  bool reveal(size_t chunk, Guard guard);

  const std::span<std::byte> pages_;
  const int64_t chunk_bytes_;
  std::vector<Guard> guards_;
  Mapping backing_;  // Where hidden chunks lie. As long as the array; made at the first need.
  bool is_stuck_ = false;
};

}  // namespace craton::offload
