#include <gtest/gtest.h>

#include "tests/harness/paths.hpp"
#include "tests/trust/reported_run.hpp"

namespace craton::trust {
namespace {

const Words kMethods = {"fill", "cubes", "sevenths", "total", "stream"};

Words explained_as_eligible(Words options) {
  options.insert(options.begin(), {harness::launcher(), "--gpu-explain=json", "-cp", harness::classes("trust")});
  options.push_back(harness::classes("trust") + "/Directed.class");
  const json explanation = json::parse(harness::run({options}).out);
  Words eligible;
  for (const json& method : explanation.at("methods")) {
    if (method.at("findings").at(0).at("verdict") == "Eligible") eligible.push_back(method.at("name"));
  }
  return eligible;
}

// A run and --gpu-explain must agree.
void expect_offloaded(Words options, const Words& expected) {
  EXPECT_EQ(explained_as_eligible(options), expected);
  options.emplace_back("--gpu-min-work=16");
  const ReportedRun run(Target::Simulator, std::move(options), {"Directed"});
  Words offloaded;
  std::ranges::copy_if(kMethods, std::back_inserter(offloaded), [&](const auto& name) { return run.runs(name) > 0; });
  EXPECT_EQ(offloaded, expected) << run.err;
}

TEST(Directives, TheDefaultIsAutoExceptForAKernel) { expect_offloaded({}, {"fill", "cubes", "stream"}); }

TEST(Directives, AdmitSetsTheRulesOfEveryMethod) {
  expect_offloaded({"--gpu-admit=strict"}, {"fill", "stream"});
  expect_offloaded({"--gpu-admit=auto"}, {"fill", "cubes", "sevenths", "stream"});
}

TEST(Directives, ExclusionsAddUpAndReachCalleesAndStreams) {
  expect_offloaded({"--gpu-exclude", "*$Maths.c?be", "--gpu-exclude=Directed.stream"}, {"fill"});
}

TEST(Directives, APatternMatchesTheWholeName) {
  expect_offloaded({"--gpu-exclude=irected.fill", "--gpu-exclude=Directed.cube", "--gpu-exclude=java.*"},
                   {"fill", "cubes", "stream"});
}

TEST(Directives, HintsAddUpAndAnExclusionWins) {
  expect_offloaded({"--gpu-admit=strict", "--gpu-hint", "Directed.*=ALLOW_FP_REASSOCIATION", "--gpu-hint=*.*s=AUTO",
                    "--gpu-exclude=*.cubes"},
                   {"fill", "sevenths", "total", "stream"});
}

}  // namespace
}  // namespace craton::trust
