#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/hints/annotations.hpp"
#include "support/result.hpp"

namespace craton::analyzer {

enum class Admit : uint8_t { Strict, Auto };

// What the options say of methods, beside what their annotations say. A pattern is a glob over
// "package.Class.method".
class Directives {
 public:
  // The rules for every method. Without them, one with @GpuKernel has those that it names, and any other has AUTO.
  std::optional<Admit> admit;

  Result<void> add_exclusion(std::string_view pattern);
  // From "PATTERN=HINT".
  Result<void> add_hint(std::string_view text);

  // The method's annotations with the directives applied: all that decides how it is judged.
  MethodAnnotations annotations_of(const classfile::ClassFile& owner, const classfile::MethodInfo& method) const;

 private:
  std::vector<std::string> exclusions_;
  std::vector<std::pair<std::string, std::string>> hints_;  // Each pattern with the name of its hint.
};

}  // namespace craton::analyzer
