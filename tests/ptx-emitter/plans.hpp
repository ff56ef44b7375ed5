#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "analyzer/admit/judge.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

namespace craton::ptx {

using Plans = std::map<std::string, std::vector<analyzer::KernelPlan>>;

// By method: every plan of each nest that no other encloses.
inline Plans plans_in(const std::string& path) {
  const std::string bytes = harness::read_file(path);
  const auto file = classfile::parse_class({bytes.begin(), bytes.end()}, {.name = path});
  Plans plans;
  for (const classfile::MethodInfo& method : (*file)->methods) {
    const auto verdict = analyzer::judge(**file, method, analyzer::read_method_annotations(**file, method));
    if (!verdict || !std::holds_alternative<analyzer::Eligible>(*verdict)) continue;
    for (const analyzer::Nest& nest : std::get<analyzer::Eligible>(*verdict).nests) {
      if (!nest.enclosed) std::ranges::copy(nest.plans, std::back_inserter(plans[std::string(method.name)]));
    }
  }
  return plans;
}

inline Plans fixture(const std::string& name) {
  return plans_in(harness::classes("ptx-emitter") + "/" + name + ".class");
}

}  // namespace craton::ptx
