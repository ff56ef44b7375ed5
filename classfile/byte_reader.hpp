#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "classfile/constant_pool.hpp"

namespace craton::classfile {

// Thrown inside the readers of class files. Their entry points turn it into a Result.
struct Malformed {
  std::string message;
};

[[noreturn, gnu::cold]] void throw_malformed(fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void malformed(fmt::format_string<Args...> format, Args&&... args) {
  throw_malformed(format, fmt::make_format_args(args...));
}

// Reads big-endian numbers from the front of a range, and throws Malformed rather than pass its end.
class ByteReader {
 public:
  // `attribute` names the attribute that `bytes` is the body of; it is empty for a whole file.
  explicit ByteReader(Bytes bytes, std::string_view attribute = {}) : rest_(bytes), attribute_(attribute) {}

  uint8_t u8() { return take(1)[0]; }
  uint16_t u16() { return read_u16(take(2).data()); }
  uint32_t u32() { return read_u32(take(4).data()); }
  Bytes take(size_t count) {
    if (count > rest_.size()) fail("Truncated");
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  Bytes rest() const { return rest_; }
  void expect_end() const {
    if (!rest_.empty()) fail("Extra bytes at the end of");
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const;

  Bytes rest_;
  std::string_view attribute_;
};

}  // namespace craton::classfile
