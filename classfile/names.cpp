#include "classfile/names.hpp"

#include <algorithm>

#include "classfile/class_file.hpp"

namespace craton::classfile {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Any character outside ASCII passes for a letter.
bool is_identifier_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

bool is_name(std::string_view text, bool qualified, uint16_t version) {
  if (text.empty()) return false;
  const bool identifiers = version < kJava5;
  if (identifiers ? is_digit(text.front()) : text.front() == '/' || text.back() == '/') return false;
  char previous = 0;
  for (const char c : text) {
    const bool legal = c == '/'      ? qualified && previous != '/'
                       : identifiers ? is_identifier_part(c)
                                     : c != '.' && c != ';' && c != '[';
    if (!legal) return false;
    previous = c;
  }
  return true;
}

// Removes a field descriptor from the front of `text`, if it starts with one.
bool skip_field_descriptor(std::string_view& text, uint16_t version) {
  const size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMaxArrayDimensions) return false;
  const char letter = text[dimensions];
  text.remove_prefix(dimensions + 1);
  if (letter != 'L') return std::string_view("IJZBCDFS").find(letter) != std::string_view::npos;
  const size_t end = text.find(';');
  if (end == std::string_view::npos || !is_name(text.substr(0, end), true, version)) return false;
  text.remove_prefix(end + 1);
  return true;
}

bool is_field_descriptor(std::string_view text, uint16_t version) {
  return skip_field_descriptor(text, version) && text.empty();
}

bool is_method_descriptor(std::string_view text, uint16_t version) {
  if (!text.starts_with('(')) return false;
  text.remove_prefix(1);
  while (!text.starts_with(')')) {
    if (!skip_field_descriptor(text, version)) return false;
  }
  return text == ")V" || is_field_descriptor(text.substr(1), version);
}

bool is_method_name(std::string_view text, uint16_t version) {
  if (text == kConstructorName || text == kInitializerName) return true;
  return is_name(text, false, version) && std::ranges::none_of(text, [](char c) { return c == '<' || c == '>'; });
}

}  // namespace

bool matches(Grammar grammar, std::string_view text, uint16_t major_version) {
  switch (grammar) {
    case Grammar::ClassName:
      return text.starts_with('[') ? is_field_descriptor(text, major_version) : is_name(text, true, major_version);
    case Grammar::FieldName: return is_name(text, false, major_version);
    case Grammar::MethodName: return is_method_name(text, major_version);
    case Grammar::FieldDescriptor: return is_field_descriptor(text, major_version);
    case Grammar::MethodDescriptor: return is_method_descriptor(text, major_version);
  }
  return false;
}

}  // namespace craton::classfile
