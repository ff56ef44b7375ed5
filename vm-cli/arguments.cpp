#include "vm-cli/arguments.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "support/output.hpp"
#include "support/words.hpp"
#include "vm-cli/argument_file.hpp"

namespace craton::cli {
namespace {

Result<std::vector<std::string>> read_argument_file(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) return Error{std::strerror(errno)};
  std::string text;
  std::array<char, BUFSIZ> block{};
  while (text.size() <= kMaxArgumentFileSize && std::feof(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return Error{std::strerror(errno)};
  }
  return parse_argument_file(text);
}

}  // namespace

Result<Arguments> Arguments::gather(std::span<const char* const> command_line) {
  Arguments arguments;
  if (const char* variable = std::getenv("JDK_JAVA_OPTIONS")) {
    print_message(stderr, "NOTE: Picked up JDK_JAVA_OPTIONS: {}\n", variable);
    const auto words = split_words(variable);
    if (!words) return Error{"Unmatched quote in environment variable JDK_JAVA_OPTIONS"};
    for (const std::string& word : *words) arguments.pending_.push_back({.text = word, .is_from_environment = true});
  }
  for (const char* text : command_line) arguments.pending_.push_back({text});
  return arguments;
}

Result<std::optional<Argument>> Arguments::next() {
  while (!pending_.empty()) {
    Argument argument = std::move(pending_.front());
    pending_.pop_front();
    const bool names_file =
        opens_files_ && !argument.is_from_file && argument.text.size() > 1 && argument.text[0] == '@';
    if (names_file) argument.text.erase(0, 1);
    if (!names_file || argument.text[0] == '@') return std::optional(std::move(argument));

    Result<std::vector<std::string>> contents = read_argument_file(argument.text);
    if (!contents) return Error{fmt::format("could not open `{}': {}", argument.text, contents.error().message)};
    argument.is_from_file = true;
    put_back(*std::move(contents), argument);
  }
  return std::optional<Argument>();
}

void Arguments::put_back(std::vector<std::string> texts, const Argument& origin) {
  for (; !texts.empty(); texts.pop_back()) {
    pending_.push_front({std::move(texts.back()), origin.is_from_environment, origin.is_from_file});
  }
}

std::vector<std::string> Arguments::rest() const {
  std::vector<std::string> texts;
  texts.reserve(pending_.size());
  for (const Argument& argument : pending_) texts.push_back(argument.text);
  return texts;
}

}  // namespace craton::cli
