#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/result.hpp"

namespace craton::cli {

// What kind of thing is to be run. The numbers are those of sun.launcher.LauncherHelper.
enum class Mode : int32_t { None = 0, Class = 1, Jar = 2, Module = 3, Source = 4 };

// Single-dash spellings print on stderr, and double-dash ones on stdout.
enum class Stream : uint8_t { None, Out, Err };

enum class Format : uint8_t { None, Text, Json };

struct CommandLine {
  std::vector<std::string> vm_options;  // The library checks these.
  size_t stack_size = 0;                // From -Xss, if it was given.

  Mode mode = Mode::None;
  std::string target;  // The main class, the jar, or "module/class".
  std::vector<std::string> program_arguments;

  Stream help = Stream::None;
  Stream version = Stream::None;
  bool only_version = false;
  bool gpu_info = false;
  Format explain = Format::None;  // If set, `target` is what to explain, and nothing is to be run.
  bool dry_run = false;
  bool list_modules = false;
  bool validate_modules = false;
  std::string module_to_describe;
  std::string show_settings;  // The -XshowSettings option, whole.

  // Whether it asks the VM about itself, and so needs no program.
  bool is_query() const { return only_version || list_modules || validate_modules || !module_to_describe.empty(); }
};

// `arguments` leaves out the program's name.
Result<CommandLine> parse_command_line(std::span<const char* const> arguments);

std::string help_text();

}  // namespace craton::cli
