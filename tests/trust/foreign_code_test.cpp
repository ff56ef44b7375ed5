// Code that nobody wrote for cratonvm, or that javac did not compile. scripts/check-foreign-code does much more of it.

#include <gtest/gtest.h>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
#include "tests/trust/reported_run.hpp"

namespace craton::trust {
namespace {

const Words kVerified = {"--gpu-admit", "auto", "--gpu-min-work", "16", "--gpu-verify"};

TEST(Libraries, RunOnEachTargetWithoutADifference) {
  const struct {
    const char* driver;
    Target target;
    Words offloaded;
  } cases[] = {{"JamaDriver", Target::Simulator, {"plus", "transpose", "getMatrix", "times"}},
               {"EjmlDriver", Target::Simulator, {"scale", "sumRows", "extract"}},
               {"CommonsMathDriver", Target::Cores, {"ebeAdd", "add", "multiply"}}};
  for (const auto& [driver, target, offloaded] : cases) {
    const ReportedRun run(target, kVerified,
                          {"-cp", harness::classes("numeric") + ":" CRATON_NUMERIC_JARS, driver, "20", "brief"});
    EXPECT_EQ(run.report.at("verification").at("differences"), 0) << run.err;
    for (const std::string& method : offloaded) EXPECT_GE(run.count(method, "verified"), 1) << driver << " " << method;
  }
}

TEST(Libraries, MostOfJamasLoopsAreAdmitted) {
  const harness::Outcome outcome =
      harness::run({{harness::launcher(), "--gpu-admit=auto", "--gpu-explain=json", "/usr/share/java/jama.jar"}});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  const json explanation = json::parse(outcome.out);
  EXPECT_EQ(explanation.at("loops"), 265);
  EXPECT_GE(explanation.at("loops_admitted"), 195);
}

// It puts a loop's test at the bottom, and jumps there first.
TEST(OtherCompilers, EcjsLoopsRunWhereJavacsDo) {
  const harness::TempDir classes;
  const std::string sources = CRATON_TRUST_SOURCES;
  const harness::Outcome ecj =
      harness::run({{harness::jdk_tool("java"), "-XX:TieredStopAtLevel=1", "-cp",
                     "/usr/share/java/eclipse-jdt-core.jar", "org.eclipse.jdt.internal.compiler.batch.Main", "-17",
                     "-proc:none", "-d", classes.path(), sources + "/Natural.java", sources + "/Resumption.java"}});
  ASSERT_TRUE(ecj.ok()) << ecj.describe();
  const Words methods = {"fields", "rows", "objects", "cases", "prints", "catches", "recurses"};
  Words program = {"-cp", classes.path(), "Natural", "2500"};
  program.insert(program.end(), methods.begin(), methods.end());
  const ReportedRun natural(Target::Simulator, kVerified, program);
  for (const std::string& method : methods) EXPECT_GE(natural.count(method, "verified"), 1) << method;
  EXPECT_EQ(natural.report.at("verification").at("differences"), 0) << natural.err;

  const ReportedRun strict(Target::Simulator, {"--gpu-min-work", "16", "-Xbatch"},
                           {"-cp", classes.path(), "Resumption", "hot", "40"});
  EXPECT_EQ(strict.simulator.at("launches"), 38);
}

}  // namespace
}  // namespace craton::trust
