#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace craton::sim::ptx {

struct Token {
  enum class Kind : uint8_t {
    Word,       // a name or an opcode, dots included: %tid.x, ld.global.u32
    Directive,  // .reg, .b32
    Number,
    String,
    Punctuation,
    End,
  };
  Kind kind;
  std::string_view text;
  uint32_t line;
};

// The tokens of `text`, the last of which is End.
std::vector<Token> tokenize(std::string_view text);

}  // namespace craton::sim::ptx
