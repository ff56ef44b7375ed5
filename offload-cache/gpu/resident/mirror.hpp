#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "offload-cache/gpu/resident/file_watch.hpp"
#include "offload-cache/gpu/resident/temporary.hpp"
#include "support/thread_pool.hpp"

namespace craton::offload {

// A copy of a raw range, which can be resident in its place. That memory cannot be protected: system calls and other
// processes write to it without a fault. So the two are compared before each use, which misses no change. Of a file
// that is known not to have changed, each piece is compared only once.
class Mirror {
 public:
  // The one mirror of that memory, which is kept for as long as `owner` lives. Null if there is no room for it, or if
  // it is no file's and cannot be resident. It is for Java code.
  static std::shared_ptr<Mirror> of(std::span<std::byte> original, vm::Object& owner, bool maps_file);

  // Null if the buffer has none, or is a mapped file, whose mirror is refreshed before any launch.
  static Mirror* to_refresh(const analyzer::Buffer& buffer) {
    const MemoryRange* const range = MemoryRange::of(buffer.reference);
    return range != nullptr && range->first == range->original ? range->mirror : nullptr;
  }

  // Its contents are undefined until they are refreshed.
  Mirror(std::span<std::byte> original, bool maps_file);

  // Whether a refresh is likely to read nothing that an earlier one has. It may wait.
  bool is_watched();

  // Brings up to date what the buffer reaches, and drops the device's copy of what has changed. It is safe from any
  // thread and may wait. It fails only if a mapped file has lost a page. `pool` may be null.
  [[nodiscard]] bool refresh(const analyzer::Buffer& buffer, ThreadPool* pool);

  bool exists() const { return static_cast<bool>(copy_); }
  std::byte* elements() const { return reinterpret_cast<vm::Array*>(copy_.reference())->data<std::byte>(); }
  // Null if it cannot be resident.
  vm::PagedArray* pages() const { return Temporary::pages_of(copy_.reference()); }

 private:
  void renew_watch();
  analyzer::Extent stale_part_of(analyzer::Extent bytes) const;
  void open(analyzer::Extent bytes) const;

  const std::span<std::byte> original_;
  const Temporary copy_;
  // Without it, a thread could store what it has read over what another has read since.
  std::mutex refreshing_;
  const bool maps_file_;
  std::optional<FileWatch> watch_;
  std::vector<bool> is_current_;  // For each piece, whether it has been compared under that watch.
  int64_t requests_ = 0;
  int64_t next_try_ = 0;  // To set a watch, in requests.
};

}  // namespace craton::offload
