#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "tests/harness/program.hpp"

namespace craton::trust {

using harness::Words;
using nlohmann::json;

enum class Target : uint8_t { Simulator, Cores };
inline constexpr Target kTargets[] = {Target::Simulator, Target::Cores};

// A run under --gpu that has ended well, and printed what HotSpot prints.
struct ReportedRun {
  // `program` is all that HotSpot takes too. With no class path in it, that is the one of these tests.
  ReportedRun(Target target, Words options, Words program, harness::Environment env = {});

  // A counter, summed over the methods of that name.
  int count(const std::string& method, const char* key) const;
  int runs(const std::string& method) const;
  bool logs(const std::string& text) const { return err.find(text) != std::string::npos; }

  std::string err;
  json report;
  json simulator;
};

}  // namespace craton::trust
