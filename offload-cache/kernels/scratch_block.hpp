#pragma once

#include <cstddef>
#include <utility>

namespace craton::offload {

// Memory for the copies that a kernel works on. Fresh pages cost more than the copy that fills them, so all threads
// share a pool of the blocks that were given back. It holds little more than the most that was ever in use at once.
class ScratchBlock {
 public:
  static constexpr size_t kAlignment = 64;

  ScratchBlock() = default;
  // Its contents are undefined, and it has no data if there is no memory.
  explicit ScratchBlock(size_t size);
  ScratchBlock(ScratchBlock&& other) noexcept { *this = std::move(other); }
  ScratchBlock& operator=(ScratchBlock&& other) noexcept;
  ~ScratchBlock();

  std::byte* data() const { return data_; }
  // Gives the system back the whole pages after this offset.
  void discard_from(size_t offset) const;

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace craton::offload
