#include <gtest/gtest.h>

#include "tests/trust/reported_run.hpp"

namespace craton::trust {
namespace {

ReportedRun verify(Target target, const char* scenario, harness::Environment env = {}) {
  return {target,
          {"--gpu-verify", "--gpu-admit=strict", "--gpu-min-work", "16"},
          {"Resumption", scenario, "40"},
          std::move(env)};
}

ReportedRun verify_auto(Target target, Words methods, harness::Environment env = {}) {
  methods.insert(methods.begin(), {"Natural", "2500"});
  return {target, {"--gpu-verify", "--gpu-min-work", "16", "--gpu-admit", "auto"}, std::move(methods), std::move(env)};
}

TEST(Verify, AgreesThroughCopiesOfRowsAndObjects) {
  const Words methods = {"fields", "rows", "objects", "cases", "prints", "catches", "recurses"};
  for (const Target target : kTargets) {
    const ReportedRun run = verify_auto(target, methods);
    for (const std::string& method : methods) EXPECT_GE(run.count(method, "verified"), 1) << method;
    EXPECT_EQ(run.report.at("verification").at("differences"), 0) << run.err;
  }
}

TEST(Verify, SeesAWrongFieldRowOrNewObject) {
  for (const char* method : {"fields", "rows", "objects"}) {
    const ReportedRun run = verify_auto(Target::Simulator, {method}, {{"CUDA_SIM_CORRUPT", "4000"}});
    EXPECT_EQ(run.count(method, "differences"), 1) << method << run.err;
  }
}

TEST(Verify, AgreesAcrossSplitsAndFaults) {
  const std::pair<const char*, const char*> cases[] = {{"shift", "shift"}, {"relax", "relax"}, {"late", "gather"}};
  for (const Target target : kTargets) {
    for (const auto& [scenario, method] : cases) {
      const ReportedRun run = verify(target, scenario);
      EXPECT_GE(run.count(method, "verified"), 38) << scenario;
      EXPECT_EQ(run.report.at("verification").at("differences"), 0) << run.err;
      EXPECT_TRUE(run.logs(" kernel runs agreed with the CPU\n")) << run.err;
    }
  }
}

TEST(Verify, TakesOneNanForAnother) {
  const ReportedRun run = verify(Target::Simulator, "nans", {{"CUDA_SIM_NAN", "random"}});
  EXPECT_EQ(run.report.at("verification"),
            json::parse(R"({"compared": 1, "differences": 0, "first_difference": null})"));
}

// ReportedRun has checked that the program went on with the right values.
TEST(Verify, NamesAnElementThatTheDeviceGotWrong) {
  const ReportedRun run = verify(Target::Simulator, "copy", {{"CUDA_SIM_CORRUPT", "4000"}});
  const json& first = run.report.at("verification").at("first_difference");
  EXPECT_EQ(first.at("method"), "Resumption.shift([I[III)J");
  EXPECT_EQ(first.at("where"), "Resumption.java:23");
  EXPECT_EQ(first.at("name"), "to");
  EXPECT_NEAR(first.at("index").get<int>(), 1000, 8);
  EXPECT_EQ(std::stoi(first.at("kernel_value").get<std::string>()) ^ 1,
            std::stoi(first.at("cpu_value").get<std::string>()));
  EXPECT_EQ(run.count("shift", "differences"), 1);
  EXPECT_TRUE(run.logs("WARN gpu.verify: difference in Resumption.shift([I[III)J at Resumption.java:23: to["));
  EXPECT_TRUE(run.logs("WARN gpu.verify: 1 of 1 kernel runs differed from the CPU")) << run.err;
}

TEST(Verify, NamesAVariableThatTheDeviceGotWrong) {
  const int bytes = verify(Target::Simulator, "total").simulator.at("bytes_to_host");
  int found = 0;
  for (int byte = 0; byte < bytes; byte += 8) {
    const ReportedRun run = verify(Target::Simulator, "total", {{"CUDA_SIM_CORRUPT", std::to_string(byte)}});
    found += run.logs("Resumption.total([I)I at Resumption.java:59: sum is ") ? 1 : 0;
  }
  EXPECT_EQ(found, 1);
}

TEST(Verify, SaysWhenNothingWasCompared) {
  EXPECT_TRUE(verify(Target::Simulator, "chain").logs("INFO gpu.verify: nothing was offloaded"));
}

}  // namespace
}  // namespace craton::trust
