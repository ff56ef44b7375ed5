#include "vm-cli/argument_file.hpp"

#include <algorithm>

namespace craton::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kSpace = " \t\f\r\n";
constexpr std::string_view kLineBreak = "\r\n";

bool starts_with_any(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text[0]) != std::string_view::npos;
}

void skip_to(std::string_view& text, size_t position) { text.remove_prefix(std::min(position, text.size())); }

char take(std::string_view& text) {
  const char first = text[0];
  text.remove_prefix(1);
  return first;
}

char unescape(char letter) {
  const size_t known = std::string_view("nrtf").find(letter);
  return known != std::string_view::npos ? "\n\r\t\f"[known] : letter;
}

void read_quoted(std::string_view& text, char quote, std::string& argument) {
  while (!text.empty() && !starts_with_any(text, kLineBreak)) {
    const char next = take(text);
    if (next == quote) return;
    if (next != '\\') {
      argument += next;
    } else if (starts_with_any(text, kLineBreak)) {
      skip_to(text, text.find_first_not_of(kSpace));
    } else if (!text.empty()) {
      argument += unescape(take(text));
    }
  }
}

std::string read_argument(std::string_view& text) {
  std::string argument;
  while (!text.empty() && !starts_with_any(text, kSpace) && text[0] != '#') {
    const char next = take(text);
    if (next == '"' || next == '\'') {
      read_quoted(text, next, argument);
    } else {
      argument += next;
    }
  }
  return argument;
}

}  // namespace

Result<std::vector<std::string>> parse_argument_file(std::string_view text) {
  if (text.size() > kMaxArgumentFileSize) return Error{"it is larger than 64 MB"};
  if (text.find('\0') != std::string_view::npos) return Error{"it holds a NUL byte; if it is UTF-16, save it as UTF-8"};
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());

  std::vector<std::string> arguments;
  while (true) {
    skip_to(text, text.find_first_not_of(kSpace));
    if (text.empty()) return arguments;
    if (text[0] == '#') {
      skip_to(text, text.find_first_of(kLineBreak));
    } else {
      arguments.push_back(read_argument(text));
    }
  }
}

}  // namespace craton::cli
