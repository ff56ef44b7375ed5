#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.hpp"

namespace craton::cli {

inline constexpr size_t kMaxArgumentFileSize = size_t{64} << 20;

// The arguments in the text of an @file, by the rules of `java`. White space separates them, and # starts a comment.
// Quotes keep both as text, up to the end of the line. Only inside quotes is a backslash an escape, and before a line
// break it joins the next line, less its indent.
Result<std::vector<std::string>> parse_argument_file(std::string_view text);

}  // namespace craton::cli
