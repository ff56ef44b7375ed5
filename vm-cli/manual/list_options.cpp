// Usage: cratonvm-list-options man|bash|zsh|fish TEMPLATE OUTPUT
// Copies the template, with the launcher's options in place of the line that ends in @OPTIONS@.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "vm-cli/option_table.hpp"

namespace craton::cli {
namespace {

using Strings = std::vector<std::string>;

struct Entry {
  Option option;
  bool is_joined;  // Its value is part of the same argument.

  bool takes_next() const { return option.value != nullptr && !is_joined; }
  bool takes(std::string_view value) const { return takes_next() && option.value == value; }
  bool takes_folder() const { return takes("DIR"); }
  bool takes_file() const { return takes("FILE") || takes("PATH"); }

  Strings names() const {
    Strings names{option.name};
    for (const auto& [alias, name] : kAliases) {
      if (name == option.name) names.emplace_back(alias);
    }
    return names;
  }

  // The words that its value may be, joined by spaces.
  std::string choices() const {
    Strings words;
    std::istringstream value(takes_next() ? option.value : "");
    for (std::string word; std::getline(value, word, '|');) {
      if (std::islower(word[0]) != 0) words.push_back(word);
    }
    return fmt::format("{}", fmt::join(words, " "));
  }
};

std::string escape(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string quote(std::string_view text) { return '"' + escape(text, "\"$`") + '"'; }

std::string for_man(const Entry& entry) {
  std::string heading = fmt::format("\\fB{}\\fR", fmt::join(entry.names(), "\\fR, \\fB"));
  if (entry.option.value != nullptr) {
    heading += fmt::format("{}\\fI{}\\fR", entry.is_joined ? "" : " ", entry.option.value);
  }
  return escape(fmt::format(".TP\n{}\n{}.\n", heading, entry.option.help), "-");
}

std::string for_bash(const Entry& entry) {
  const std::string value = entry.takes_folder()            ? "folder"
                            : entry.takes_file()            ? "file"
                            : entry.takes_next()            ? "words " + entry.choices()
                            : entry.option.value != nullptr ? "joined"
                                                            : "flag";
  std::string lines;
  for (const std::string& name : entry.names()) lines += fmt::format("    [{}]={}\n", quote(name), quote(value));
  return lines;
}

std::string for_zsh(const Entry& entry) {
  const std::string action = entry.takes_folder()      ? "_files -/"
                             : entry.takes_file()      ? "_files"
                             : entry.choices().empty() ? " "
                                                       : "(" + entry.choices() + ")";
  const bool has_value = entry.option.value != nullptr;
  const std::string value = has_value ? fmt::format(":{}:{}", entry.option.value, action) : "";
  std::string lines;
  for (const std::string& name : entry.names()) {
    const char* joint = !has_value ? "" : entry.is_joined ? "-" : name.starts_with("--") ? "=" : "";
    const std::string specification =
        fmt::format("*{}{}[{}]{}", escape(name, ":"), joint, escape(entry.option.help, "[]"), value);
    lines += fmt::format("  {}\n", quote(specification));
  }
  return lines;
}

std::string for_fish(const Entry& entry) {
  std::string line = "complete -c cratonvm";
  for (const std::string& name : entry.names()) {
    line += name.starts_with("--") ? " -l " + quote(name.substr(2)) : " -o " + quote(name.substr(1));
  }
  if (entry.takes_file()) {
    line += " -r";
  } else if (entry.takes_next()) {
    line += " -x -a " + quote(entry.takes_folder() ? "(__fish_complete_directories)" : entry.choices());
  }
  return fmt::format("{} -d {}\n", line, quote(entry.option.help));
}

using Format = std::pair<std::string_view, std::string (*)(const Entry&)>;
constexpr Format kFormats[] = {{"man", for_man}, {"bash", for_bash}, {"zsh", for_zsh}, {"fish", for_fish}};

std::string list_options(const Format& format) {
  std::vector<Entry> entries;
  for (const Option& option : kVmOptions) entries.push_back({option, false});
  for (const Option& option : kLauncherOptions) entries.push_back({option, false});
  for (const Option& option : kJavaOptions) entries.push_back({option, true});

  constexpr std::pair<std::string_view, std::string_view> kSections[] = {
      {kGeneral, "General"}, {kOffload, "Offload"}, {kUnlisted, "As for java"}};
  std::string text;
  for (const auto& [group, heading] : kSections) {
    if (format.first == "man") text += fmt::format(".SS {}\n", heading);
    for (const Entry& entry : entries) {
      if (entry.option.group == group) text += format.second(entry);
    }
  }
  return text;
}

bool fill_in(std::string_view format_name, const char* template_path, const char* output_path) {
  const Format* format = std::ranges::find(kFormats, format_name, &Format::first);
  std::ifstream input(template_path);
  if (format == std::end(kFormats) || !input) return false;
  std::ofstream output(output_path);
  for (std::string line; std::getline(input, line);) {
    output << (line.ends_with("@OPTIONS@") ? list_options(*format) : line + '\n');
  }
  return output.flush().good();
}

}  // namespace
}  // namespace craton::cli

int main(int argc, char** argv) {
  try {
    if (argc == 4 && craton::cli::fill_in(argv[1], argv[2], argv[3])) return EXIT_SUCCESS;
    std::fputs("Expected a format, a readable template and a writable output.\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return EXIT_FAILURE;
}
