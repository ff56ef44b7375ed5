#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-jit/methods/compiler.hpp"
#include "offload-cache/config/options.hpp"
#include "support/machine.hpp"
#include "support/result.hpp"
#include "vm/runtime/options.hpp"

namespace craton::embed {

// Everything that options can say, whether they come from the launcher, the C++ API or JNI_CreateJavaVM.
struct Settings {
  vm::Options vm;
  offload::Options offload;
  jit::Options jit;
  MachineOptions machine;
  std::string log_levels;  // Empty: from the environment.
  bool ignores_unknown_flags = false;
  std::vector<std::string> unheeded;  // Options that were accepted, but will not do what they ask.

  // The value that the property will have, or null.
  const std::string* property(std::string_view name) const;
};

struct ParseRules {
  bool ignore_unrecognized = false;                 // Skip unknown options that start with -X or _, as JNI defines it.
  std::function<void(std::string_view line)> tell;  // Takes the notes that `java` prints on stderr.
};

// Reads CLASSPATH, JAVA_TOOL_OPTIONS, `options` and _JAVA_OPTIONS, in that order; later ones win. A long option's value
// follows an equals sign or a space, or is the next option.
Result<Settings> parse_settings(std::span<const std::string> options, const ParseRules& rules);

}  // namespace craton::embed
