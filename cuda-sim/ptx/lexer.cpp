#include "cuda-sim/ptx/lexer.hpp"

#include <algorithm>

#include "cuda-sim/ptx/syntax.hpp"

namespace craton::sim::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

// ptxas refuses other bytes even in comments.
void require_ascii(std::string_view text) {
  uint32_t line = 1;
  for (unsigned char c : text) {
    if (c == '\n') ++line;
    if (c > '~' || (c < ' ' && c != '\n' && c != '\r' && c != '\t')) {
      reject(line, "byte {:#04x} is not ASCII text (is the closing NUL missing?)", c);
    }
  }
}

size_t length_through(std::string_view rest, std::string_view closer, uint32_t line) {
  size_t end = rest.find(closer, closer.size());
  if (end == std::string_view::npos) reject(line, "the closing {} is missing", closer);
  return end + closer.size();
}

size_t blank_length(std::string_view rest, uint32_t line) {
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) return length_through(rest, "*/", line);
  return std::min(rest.find_first_not_of(" \t\r\n"), rest.size());
}

size_t word_length(std::string_view rest, Token::Kind kind) {
  size_t end = 1;
  while (end < rest.size()) {
    char c = rest[end];
    bool is_exponent_sign = kind == Token::Kind::Number && (c == '+' || c == '-') && (rest[end - 1] | 0x20) == 'e' &&
                            rest.find_first_not_of("0123456789.") == end - 1;
    if (kind == Token::Kind::Word && rest.substr(end, 2) == "::") {
      end += 2;
    } else if (is_name_part(c) || is_exponent_sign || (c == '.' && kind != Token::Kind::Directive)) {
      ++end;
    } else {
      break;
    }
  }
  return end;
}

Token first_token(std::string_view rest, uint32_t line) {
  using enum Token::Kind;
  char c = rest.front();
  if (c == '"') return {String, rest.substr(0, length_through(rest, "\"", line)), line};
  if (c != '.' && c != '%' && !is_name_part(c)) return {Punctuation, rest.substr(0, 1), line};
  Token::Kind kind = c == '.' ? Directive : is_digit(c) ? Number : Word;
  return {kind, rest.substr(0, word_length(rest, kind)), line};
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  require_ascii(text);
  std::vector<Token> tokens;
  uint32_t line = 1;
  while (!text.empty()) {
    size_t length = blank_length(text, line);
    if (length == 0) length = tokens.emplace_back(first_token(text, line)).text.size();
    line += std::ranges::count(text.substr(0, length), '\n');
    text.remove_prefix(length);
  }
  tokens.push_back({Token::Kind::End, "the end of the module", line});
  return tokens;
}

}  // namespace craton::sim::ptx
