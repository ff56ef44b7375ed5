#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace craton::offload {

// Knows that a mapped file has not changed, without reading it. The system grants a read lease only while nobody has
// the file open or mapped for writing. A watch is set under such a lease, and is told of any later open or truncation
// before that call returns. So while the watch has heard nothing, nobody can have written.
class FileWatch {
 public:
  // Nothing unless the memory is one shared mapping of a file of this user's, on a local disk, with no writer. It takes
  // a fraction of a millisecond.
  static std::optional<FileWatch> of(std::span<const std::byte> mapping);

  // Once it is false, it stays so.
  bool is_unchanged() const;

 private:
  explicit FileWatch(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace craton::offload
