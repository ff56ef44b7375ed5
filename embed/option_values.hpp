#pragma once

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <limits>
#include <string_view>

#include "support/result.hpp"

namespace craton::embed {

template <typename T>
Result<void> read_number(std::string_view text, T& number, T least = 0) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number >= least) return {};
  return Error{fmt::format("expected a whole number from {} to {}", least, std::numeric_limits<T>::max())};
}

inline Result<void> read_size(std::string_view text, size_t& size, size_t unit = 1) {
  constexpr std::string_view kSuffixes = "kmgt";
  const size_t suffix = kSuffixes.find(text.empty() ? ' ' : static_cast<char>(std::tolower(text.back())));
  if (suffix != std::string_view::npos) {
    text.remove_suffix(1);
    unit <<= 10 * (suffix + 1);
  }
  if (read_number(text, size) && !__builtin_mul_overflow(size, unit, &size)) return {};
  return Error{"expected a size in bytes, such as 65536, 512k, 64m or 2g"};
}

}  // namespace craton::embed
