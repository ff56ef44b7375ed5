#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
#include "tests/harness/program.hpp"

namespace craton::offload {

using harness::Words;
using nlohmann::json;

inline constexpr std::string_view kInfo = "INFO cratonvm_vm::runtime::offload: ";
inline constexpr std::string_view kWarning = "WARN cratonvm_vm::runtime::offload: ";

inline constexpr const char* kNoDriver = "no-such-driver.so";

struct Setting {
  Words options = {"--gpu", "--gpu-min-work", "0"};
  harness::Environment env = {};
  std::string driver = harness::test_driver();
};

inline Setting simulated(harness::Environment env = {}) {
  return {.env = std::move(env), .driver = harness::simulator()};
}

inline Setting with_options(const Words& more, std::string driver = harness::test_driver()) {
  Setting setting = {.driver = std::move(driver)};
  setting.options.insert(setting.options.end(), more.begin(), more.end());
  return setting;
}

inline harness::Outcome run_on(Words command, const Words& program, const harness::Environment& env = {}) {
  command.insert(command.end(), {"-cp", harness::classes("offload")});
  command.insert(command.end(), program.begin(), program.end());
  return harness::run({command, env});
}

inline const std::string& hotspot_output(const Words& program) {
  static std::map<Words, std::string> known;
  if (!known.contains(program)) known[program] = run_on({harness::jdk_tool("java"), "-Xint"}, program).out;
  return known[program];
}

// A run that has ended well, and printed what HotSpot prints. The rules are strict, unless the setting names others.
class Execution {
 public:
  Execution(const std::string& scenario, int size, const Setting& setting = {})
      : Execution({"Scenarios", scenario, std::to_string(size)}, setting) {
    // This one divides by zero, which its hint lets the device ignore.
    if (scenario != "names") {
      EXPECT_EQ(outcome.out, hotspot_output({"Scenarios", scenario, std::to_string(size)}));
    }
  }

  Execution(const Words& program, Setting setting) {
    const harness::TempDir scratch;
    setting.options.insert(setting.options.begin(),
                           {harness::launcher(), "--gpu-admit=strict", "--gpu-report", scratch / "report.json"});
    setting.env.insert({{"CRATONVM_CUDA_DRIVER", setting.driver}, {"CUDA_SIM_STATS", scratch / "simulator.json"}});
    outcome = run_on(setting.options, program, setting.env);
    EXPECT_TRUE(outcome.ok()) << outcome.describe();
    report = json::parse(harness::read_file(scratch / "report.json"));
    for (const std::string& counts : harness::list_files(scratch.path(), "simulator.json")) {
      simulator = json::parse(harness::read_file(counts));
      EXPECT_EQ(simulator.at("violations"), 0) << outcome.err;
    }
  }

  // Null if it got no verdict.
  json method(const std::string& name) const {
    const json& methods = report.at("methods");
    const auto found = std::ranges::find_if(methods, [&](const json& entry) { return entry.at("name") == name; });
    return found == methods.end() ? json() : *found;
  }
  int launches(const std::string& name) const { return method(name).at("gpu_launches"); }
  int runs_on_cores(const std::string& name) const { return method(name).at("cpu_parallel_runs"); }

  // What follows `start` on each line of stderr that has it.
  Words lines(std::string_view start) const {
    Words found;
    std::istringstream err(outcome.err);
    for (std::string line; std::getline(err, line);) {
      if (line.starts_with(start)) found.push_back(line.substr(start.size()));
    }
    return found;
  }

  harness::Outcome outcome;
  json report;
  json simulator;
};

}  // namespace craton::offload
