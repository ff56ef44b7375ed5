#include "classfile/modified_utf8.hpp"

#include <bit>
#include <cstdint>

namespace craton::classfile {
namespace {

constexpr char32_t kHighSurrogates = 0xD800;
constexpr char32_t kLowSurrogates = 0xDC00;
constexpr char32_t kSupplementary = 0x10000;
constexpr char32_t kLastCharacter = 0x10FFFF;
constexpr char32_t kReplacement = 0xFFFD;

constexpr bool is_among(char32_t surrogates, char32_t unit) { return (unit & ~char32_t{0x3FF}) == surrogates; }

constexpr size_t shortest_length(char32_t c) { return c < 0x80 ? 1 : c < 0x800 ? 2 : c < kSupplementary ? 3 : 4; }
constexpr size_t modified_length(char32_t c) { return c == 0 ? 2 : shortest_length(c); }

struct Sequence {
  char32_t character;
  size_t length;
};

// A byte that starts no sequence is one by itself.
Sequence first_sequence(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const Sequence alone{lead, 1};
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return alone;
  char32_t character = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return alone;
    character = character << 6 | (text[i] & 0x3F);
  }
  return character > kLastCharacter ? alone : Sequence{character, length};
}

void append_sequence(std::string& out, char32_t character, size_t length) {
  size_t shift = 6 * (length - 1);
  out += static_cast<char>((length == 1 ? 0 : 0xFF00 >> length) | character >> shift);
  while (shift != 0) {
    shift -= 6;
    out += static_cast<char>(0x80 | (character >> shift & 0x3F));
  }
}

}  // namespace

std::u16string decode_modified_utf8(std::string_view text) {
  std::u16string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto [character, length] = first_sequence(text);
    text.remove_prefix(length);
    if (character < kSupplementary) {
      out += static_cast<char16_t>(character);
    } else {
      out += static_cast<char16_t>(kHighSurrogates + ((character - kSupplementary) >> 10));
      out += static_cast<char16_t>(kLowSurrogates + (character & 0x3FF));
    }
  }
  return out;
}

std::string encode_modified_utf8(std::u16string_view text) {
  std::string out;
  out.reserve(text.size());
  for (const char16_t unit : text) append_sequence(out, unit, modified_length(unit));
  return out;
}

bool is_modified_utf8(std::string_view text, bool allow_overlong) {
  while (!text.empty()) {
    if (static_cast<int8_t>(text[0]) > 0) {
      text.remove_prefix(1);
      continue;
    }
    const auto [character, length] = first_sequence(text);
    if (length == 1 || length == 4 || (length != modified_length(character) && !allow_overlong)) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string encode_utf8(std::u16string_view text) {
  std::string out;
  out.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    char32_t character = text[i];
    if (is_among(kHighSurrogates, character) && i + 1 < text.size() && is_among(kLowSurrogates, text[i + 1])) {
      character = kSupplementary + ((character - kHighSurrogates) << 10) + (text[++i] & 0x3FF);
    } else if (is_among(kHighSurrogates, character) || is_among(kLowSurrogates, character)) {
      character = kReplacement;
    }
    append_sequence(out, character, shortest_length(character));
  }
  return out;
}

}  // namespace craton::classfile
