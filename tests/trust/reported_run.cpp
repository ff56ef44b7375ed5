#include "tests/trust/reported_run.hpp"

#include <gtest/gtest.h>

#include <map>

#include "tests/harness/files.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton::trust {
namespace {

const std::string& printed_by_hotspot(Words program) {
  static std::map<Words, std::string> known;
  program.insert(program.begin(), {harness::jdk_tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"});
  const auto [place, is_new] = known.try_emplace(program);
  if (is_new) place->second = harness::run({program}).out;
  return place->second;
}

}  // namespace

ReportedRun::ReportedRun(Target target, Words options, Words program, harness::Environment env) {
  const harness::TempDir scratch;
  if (program[0] != "-cp") program.insert(program.begin(), {"-cp", harness::classes("trust")});
  options.insert(options.begin(), {harness::launcher(), "--gpu", "--gpu-report", scratch / "report"});
  options.insert(options.end(), program.begin(), program.end());
  env.insert({{"CRATONVM_CUDA_DRIVER", target == Target::Simulator ? harness::simulator() : "no-such-driver.so"},
              {"CUDA_SIM_STATS", scratch / "simulator"},
              {"CUDA_SIM_PTXAS", "off"}});
  const harness::Outcome outcome = harness::run({options, env});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_NE(outcome.out, "");
  EXPECT_EQ(outcome.out, printed_by_hotspot(program));
  err = outcome.err;
  report = json::parse(harness::read_file(scratch / "report"));
  if (target != Target::Simulator) return;
  simulator = json::parse(harness::read_file(scratch / "simulator"));
  EXPECT_EQ(simulator.at("violations"), 0) << err;
}

int ReportedRun::count(const std::string& method, const char* key) const {
  int sum = 0;
  for (const json& entry : report.at("methods")) sum += entry.at("name") == method ? entry.at(key).get<int>() : 0;
  return sum;
}

int ReportedRun::runs(const std::string& method) const {
  return count(method, simulator.is_null() ? "cpu_parallel_runs" : "gpu_launches");
}

}  // namespace craton::trust
