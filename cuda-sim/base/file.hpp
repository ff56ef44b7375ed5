#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <string>

#include "cuda-sim/base/error.hpp"

namespace craton::sim {

// An open file. A system call that fails throws a Failure that names it.
class File {
 public:
  File(std::string path, int flags)
      : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    check(descriptor_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  void read_at(uint64_t offset, void* to, size_t size) const { repeat(pread, static_cast<char*>(to), size, offset); }

  void write_at(uint64_t offset, const void* from, size_t size) const {
    repeat(pwrite, static_cast<const char*>(from), size, offset);
  }

  std::string read_rest() const {
    std::string text;
    std::array<char, 4096> buffer{};
    while (size_t size = check(read(descriptor_, buffer.data(), buffer.size()))) text.append(buffer.data(), size);
    return text;
  }

 private:
  size_t check(ssize_t result) const {
    if (result < 0) throw Failure(CUDA_ERROR_OPERATING_SYSTEM, fmt::format("{}: {}", path_, std::strerror(errno)));
    return result;
  }

  template <class Transfer, class Byte>
  void repeat(Transfer transfer, Byte* bytes, size_t size, uint64_t offset) const {
    for (size_t done = 0; done < size;) {
      done += check(transfer(descriptor_, bytes + done, size - done, static_cast<off_t>(offset + done)));
    }
  }

  std::string path_;
  int descriptor_;
};

}  // namespace craton::sim
