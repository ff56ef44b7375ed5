#include "analyzer/hints/directives.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "classfile/members.hpp"
#include "classfile/modified_utf8.hpp"

namespace craton::analyzer {
namespace {

// A pattern that no method can match is a mistake, which would otherwise pass in silence.
Result<void> check_pattern(std::string_view pattern) {
  const bool can_match = pattern.find_first_of(".*?") != std::string_view::npos && !pattern.starts_with('.') &&
                         !pattern.ends_with('.') && pattern.find_first_of("/;(:#") == std::string_view::npos;
  if (can_match) return {};
  return Error{"expected a pattern over package.Class.method, such as com.example.Solver.step or com.example.*"};
}

}  // namespace

Result<void> Directives::add_exclusion(std::string_view pattern) {
  CRATON_TRY(check_pattern(pattern));
  exclusions_.emplace_back(pattern);
  return {};
}

Result<void> Directives::add_hint(std::string_view text) {
  const size_t equals = text.rfind('=');
  const std::string_view name = equals != std::string_view::npos ? text.substr(equals + 1) : "";
  if (std::ranges::count(hint_names(), name) == 0) {
    return Error{fmt::format("expected PATTERN=HINT, where HINT is one of {}", fmt::join(hint_names(), ", "))};
  }
  CRATON_TRY(check_pattern(text.substr(0, equals)));
  hints_.emplace_back(text.substr(0, equals), name);
  return {};
}

MethodAnnotations Directives::annotations_of(const classfile::ClassFile& owner,
                                             const classfile::MethodInfo& method) const {
  MethodAnnotations annotations = read_method_annotations(owner, method);
  annotations.hints.automatic |= admit ? *admit == Admit::Auto : !annotations.kernel;
  if (exclusions_.empty() && hints_.empty()) return annotations;

  const std::string name = classfile::to_standard_utf8(classfile::qualified_name(owner.name, method.name));
  const auto matches = [&](const std::string& pattern) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; };
  for (const auto& [pattern, hint] : hints_) {
    if (matches(pattern)) annotations.hints.add(hint);
  }
  const auto exclusion = std::ranges::find_if(exclusions_, matches);
  if (exclusion != exclusions_.end() && !annotations.excluded) annotations.excluded = "--gpu-exclude " + *exclusion;
  return annotations;
}

}  // namespace craton::analyzer
