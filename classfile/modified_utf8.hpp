#pragma once

#include <string>
#include <string_view>

// Class files and JNI spell text in modified UTF-8: NUL takes two bytes, and each surrogate three.
namespace craton::classfile {

// Also takes standard UTF-8. A byte that belongs to no sequence stands for the character of that number.
std::u16string decode_modified_utf8(std::string_view text);
std::string encode_modified_utf8(std::u16string_view text);

// Compilers before Java 1.4 spelt some characters with more bytes than they need.
bool is_modified_utf8(std::string_view text, bool allow_overlong);

// Standard UTF-8, for people and files; a lone surrogate becomes U+FFFD.
std::string encode_utf8(std::u16string_view text);
inline std::string to_standard_utf8(std::string_view modified) { return encode_utf8(decode_modified_utf8(modified)); }
inline std::string to_modified_utf8(std::string_view text) { return encode_modified_utf8(decode_modified_utf8(text)); }

}  // namespace craton::classfile
