// Verdicts and failed guards speak of the user's program, and promise no more than can happen.

#include <gtest/gtest.h>

#include <regex>
#include <sstream>

#include "tests/harness/paths.hpp"
#include "tests/trust/reported_run.hpp"

namespace craton::trust {
namespace {

// The same program, compiled with the names of its variables, with lines alone, and with neither.
constexpr const char* kNamed = "worded-named";
constexpr const char* kLines = "worded-lines";
constexpr const char* kBare = "worded-bare";

std::string explained(const std::string& path) {
  const harness::Outcome outcome = harness::run({{harness::launcher(), "--gpu-explain", path}});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  return outcome.out;
}

std::string logged(const char* classes) {
  return ReportedRun(Target::Cores, {"--gpu-min-work", "0", "--print-gpu-decisions"},
                     {"-cp", harness::classes(classes), "Worded"}, {{"CRATONVM_LOG", "gpu.offload=debug"}})
      .err;
}

void expect_all(const std::string& output, std::initializer_list<const char*> texts) {
  for (const char* text : texts) EXPECT_NE(output.find(text), std::string::npos) << text << " is not in\n" << output;
}

void expect_no_internal_name(const std::string& output) {
  const std::regex internal(
      R"(Offload[A-Z]|probe|bci|\[\.\]|local \d|(arg|val|this)\$|\$\$|\$Switch|\$VALUES|scratch array|a call yields|of an array\b(?! of))");
  EXPECT_NE(output.find("Eligible("), std::string::npos);
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) EXPECT_FALSE(std::regex_search(line, internal)) << line;
}

// The verdict on the first loop or stream of a method, up to its parenthesis or with its reason.
std::string first_verdict(const std::string& explanation, const std::string& method) {
  std::smatch match;
  const std::regex verdict(R"(Worded\.)" + method + R"(\(.*\n.*: (Eligible|Rejected\(\w+\)))");
  return std::regex_search(explanation, match, verdict) ? match.str(1) : "";
}

TEST(Messages, HaveNoInternalNames) {
  for (const char* classes : {kNamed, kLines, kBare}) {
    expect_no_internal_name(explained(harness::classes(classes)));
    expect_no_internal_name(logged(classes));
  }
  expect_no_internal_name(explained("/usr/share/java/jama.jar"));
}

TEST(Messages, NameTheUsersVariablesAndCalls) {
  expect_all(
      explained(harness::classes(kNamed)),
      {"reads [m[0]], writes [m[k + 1]]", "writes [counts]", "writes [bodies[].mass]", "reads [entry()]",
       "the table of a switch", "the array made at Worded.java:68", "if java.util.ArrayList.add makes an array"});
  expect_all(logged(kNamed),
             {"one iteration may write an element of to at Worded.java:111 that another reads",
              "an object that is written stands twice in body",
              "Rejected(Invoke) Worded.java:119, it calls java.util.concurrent.atomic.LongAccumulator."});
}

TEST(Messages, SayWhereAnUnnamedVariableComesFrom) {
  expect_all(explained(harness::classes(kLines)),
             {"writes [weights]", "reads [rows()[0]], writes [rows()[parameter 1 + 1]]", "writes [parameter 1[].mass]",
              "the variable set at line 75 carries a value"});
  expect_all(logged(kLines), {"an element of captured value 1 at Worded.java:111"});
  expect_all(explained(harness::classes(kBare)), {"Worded.hash(bytecode ", "the variable set at bytecode 1 carries"});
}

TEST(Messages, PromiseNoLoopThatCanNeverRun) {
  const std::string explanation = explained(harness::classes(kNamed));
  EXPECT_EQ(first_verdict(explanation, "innerLoopNeedsTheCpu"), "Rejected(Invoke)");
  EXPECT_EQ(first_verdict(explanation, "onlyPublishes"), "Rejected(Invoke)");
  EXPECT_EQ(first_verdict(explanation, "readsBack"), "Rejected(Throw)");
  EXPECT_EQ(first_verdict(explanation, "substitutes"), "Rejected(Dependence)");
  EXPECT_EQ(first_verdict(explanation, "allPairs"), "Rejected(Dependence)");
  EXPECT_EQ(first_verdict(explanation, "scratch"), "Eligible");
}

}  // namespace
}  // namespace craton::trust
