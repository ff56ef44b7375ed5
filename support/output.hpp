#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <string_view>

// Messages of our own. Use these in place of fmt::print, which throws if the stream is closed or the disk is full.
namespace craton {

// Writes and flushes. On failure it sets errno, and raises neither SIGPIPE nor SIGXFSZ.
bool write_text(std::FILE* stream, std::string_view text) noexcept;

// A message that cannot be made or written is lost.
template <typename... Args>
bool print_message(std::FILE* stream, fmt::format_string<Args...> format, Args&&... args) noexcept try {
  return write_text(stream, fmt::format(format, std::forward<Args>(args)...));
} catch (const std::exception&) {
  return false;
}

}  // namespace craton
