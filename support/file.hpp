#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace craton {

// Owns a descriptor, which is negative if the file did not open.
class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  void keep_open() { descriptor_ = -1; }
  bool read_all(std::string& bytes) const { return transfer(read, bytes.data(), bytes.size()); }
  bool write_all(std::string_view bytes) const { return transfer(write, bytes.data(), bytes.size()); }

 private:
  bool transfer(auto call, auto* next, size_t left) const {
    while (left > 0) {
      const ssize_t moved = TEMP_FAILURE_RETRY(call(descriptor_, next, left));
      if (moved <= 0) return false;
      next += moved;
      left -= moved;
    }
    return true;
  }

  int descriptor_;
};

// Writes PATH.RANDOM and renames it, so no process ever sees a part of the file.
std::error_code replace_file(const std::string& path, std::string_view bytes);

}  // namespace craton
