#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
#include "tests/trust/reported_run.hpp"

namespace craton::trust {
namespace {

using harness::Outcome;

Outcome launch(Words arguments) {
  arguments.insert(arguments.begin(), harness::launcher());
  return harness::run({arguments});
}

std::string class_file(const std::string& name) { return harness::classes("trust") + "/" + name + ".class"; }

// As in "loop 20 Eligible", or with the reason for a rejection.
Words findings_of(const json& explanation, const std::string& method) {
  Words found;
  for (const json& entry : explanation.at("methods")) {
    if (entry.at("name") != method) continue;
    for (const json& finding : entry.at("findings")) {
      const json& verdict = finding.at(finding.at("reason").is_null() ? "verdict" : "reason");
      found.push_back(finding.at("kind").get<std::string>() + " " + finding.at("line").dump() + " " +
                      verdict.get<std::string>());
    }
  }
  return found;
}

TEST(Explain, ListsEveryLoopAndStreamAndFailsForARejectedKernel) {
  const Outcome outcome = launch({"--gpu-explain=json", class_file("Explained")});
  EXPECT_EQ(outcome.status, 1) << outcome.describe();
  const json explanation = json::parse(outcome.out);
  EXPECT_EQ(findings_of(explanation, "mixed"), (Words{"loop 20 Eligible", "loop 21 Enclosed", "loop 23 Dependence"}));
  EXPECT_EQ(findings_of(explanation, "norms"), Words{"loop 28 ReferenceArray"});
  EXPECT_EQ(findings_of(explanation, "hinted"), Words{"loop 33 Eligible"});
  EXPECT_EQ(findings_of(explanation, "excluded"), Words{"loop 38 Excluded"});
  EXPECT_EQ(findings_of(explanation, "streams"), (Words{"stream 42 Unsupported", "stream 43 Eligible"}));
  EXPECT_EQ(explanation.at("loops"), 6);
  EXPECT_EQ(explanation.at("loops_admitted"), 3);
  EXPECT_EQ(explanation.at("rejected_kernels"), 1);
}

TEST(Explain, SaysWhyAndWhatToDoAndRunsNothing) {
  const Outcome outcome = launch({"--gpu-explain", class_file("Explained"), "--gpu-admit", "auto"});
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_EQ(outcome.err, "");
  for (const char* text :
       {"Explained.mixed([II)V @GpuKernel\n  Explained.java:20: loop: Eligible(2-D grid, writes [a])\n",
        "  Explained.java:23: loop: Rejected(Dependence)\n    cause: Explained.java:23, ",
        "\n    fix:   ", "  Explained.java:28: loop: Eligible(", "Excluded(too small)",
        "Loops admitted: 4 of 6. Parallel streams admitted: 1 of 2.\n"}) {
    EXPECT_NE(outcome.out.find(text), std::string::npos) << text << "\n" << outcome.out;
  }
  EXPECT_EQ(outcome.out.find("initialised\n"), std::string::npos);
}

TEST(Explain, TakesAJarAFolderOrAClassPath) {
  const harness::TempDir scratch;
  const std::string folder = harness::classes("trust");
  const std::string jar = scratch / "app.jar";
  ASSERT_TRUE(harness::run({{harness::jdk_tool("jar"), "cf", jar, "-C", folder, "."}}).ok());
  const Outcome expected = launch({"--gpu-explain", folder});
  EXPECT_NE(expected.out.find("error: @GpuKernel Explained$Loopless.twice(I)I is rejected\n"), std::string::npos);
  for (const Words& arguments :
       {Words{"--gpu-explain", jar}, Words{"--gpu-explain", "-jar", jar}, Words{"-cp", folder, "--gpu-explain"},
        Words{"--gpu-explain", scratch / "*"}, Words{"--gpu-explain", fmt::format("{}:{}", jar, folder)}}) {
    const Outcome outcome = launch(arguments);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, expected.out) << arguments.back();
  }
}

TEST(Explain, GoesOnPastAClassThatIsDamagedOrMissing) {
  const harness::TempDir scratch;
  const std::string bytes = harness::read_file(class_file("Explained"));
  harness::write_file(scratch / "Explained.class", bytes);
  harness::write_file(scratch / "Cut.class", bytes.substr(0, 200));
  harness::write_file(scratch / "moved/Explained.class", bytes);
  const Outcome outcome = launch({"--gpu-admit=auto", "--gpu-explain=json", scratch.path()});
  EXPECT_EQ(outcome.status, 2);
  const json explanation = json::parse(outcome.out);
  EXPECT_EQ(explanation.at("unreadable").size(), 2);
  EXPECT_EQ(findings_of(explanation, "hinted"), Words{"loop 33 Eligible"});
  EXPECT_NE(findings_of(explanation, "norms"), Words{"loop 28 Eligible"}) << "Point is not there";
}

TEST(Explain, SaysWhatIsWrongWithItsInput) {
  const harness::TempDir scratch;
  harness::write_file(scratch / "text.jar", "no zip");
  harness::write_file(scratch / "Main.java", "class Main {}");
  const std::pair<std::string, const char*> cases[] = {{scratch / "absent.jar", "No such file or directory"},
                                                       {scratch / "text.jar", "is not a jar"},
                                                       {scratch / "Main.java", "is source code; compile it"},
                                                       {scratch.path(), "there is no class file in"}};
  for (const auto& [path, message] : cases) {
    const Outcome outcome = launch({"--gpu-explain", path});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_NE(outcome.err.find(message), std::string::npos) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_EQ(launch({"--gpu-explain=xml", "."}).err, "Error: --gpu-explain=xml: expected text or json\n");
}

}  // namespace
}  // namespace craton::trust
