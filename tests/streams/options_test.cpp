// How the launcher's options bear on parallel streams. What they compute is tested by test_classes/streams.

#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
#include "tests/harness/program.hpp"

namespace craton::harness {
namespace {

constexpr const char* kOfTen = "16.0 29647076 false 10\n";

struct StreamRun {
  StreamRun(Words options, const std::string& size, const std::string& program = "Sums") {
    const TempDir scratch;
    options.insert(options.begin(), launcher());
    options.insert(options.end(),
                   {"--gpu-report", scratch / "report.json", "-cp", classes("stream-options"), program, size});
    outcome = run({.args = options, .env = {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}}});
    EXPECT_TRUE(outcome.ok()) << outcome.describe();
    const auto report = nlohmann::json::parse(read_file(scratch / "report.json"));
    for (const nlohmann::json& method : report.at("methods")) {
      if (const int count = method.at("cpu_parallel_runs"); count > 0) runs[method.at("name")] = count;
    }
  }

  bool logs(std::string_view text) const { return outcome.err.find(text) != std::string::npos; }

  Outcome outcome;
  std::map<std::string, int> runs;
};

const std::map<std::string, int> kEachStreamOnce = {{"roots", 1}, {"odd", 1}, {"hasMultiple", 1}};

TEST(StreamOptions, ShortStreamsStayOnThePool) {
  const StreamRun sums({"--gpu"}, "10");
  EXPECT_EQ(sums.outcome.out, kOfTen);
  EXPECT_TRUE(sums.runs.empty());
}

TEST(StreamOptions, ImmediateOffloadsStreamsButNotLoops) {
  const StreamRun sums({"-Dcom.amd.sumatra.offload.immediate=true"}, "10");
  EXPECT_EQ(sums.outcome.out, kOfTen);
  EXPECT_EQ(sums.runs, kEachStreamOnce);
}

// Both the sum and the match take several slices, none of which has that many iterations.
TEST(StreamOptions, MinWorkCountsElementsAndAStreamCountsOnce) {
  std::map<std::string, int> expected = kEachStreamOnce;
  expected["loop"] = 1;
  EXPECT_EQ(StreamRun({"--gpu", "--gpu-min-work", "20000"}, "20001").runs, expected);
  EXPECT_TRUE(StreamRun({"--gpu", "--gpu-min-work", "20002"}, "20001").runs.empty());
}

// A slice that is worth a launch is far longer than what the JDK would test.
TEST(StreamOptions, ASearchThatKeepsEndingEarlyIsLeftToThePool) {
  StreamRun searches({"--gpu", "--gpu-rates=core=5", "--cpu-threads=2"}, "", "Searches");
  EXPECT_EQ(searches.outcome.out, "500\n");
  EXPECT_GT(searches.runs["late"], 450);
  EXPECT_LT(searches.runs["early"], 50);
}

TEST(StreamOptions, VerdictsNeedNoOffload) {
  const StreamRun sums({"--print-gpu-decisions"}, "10");
  EXPECT_EQ(sums.outcome.out, kOfTen);
  EXPECT_TRUE(sums.runs.empty());
  EXPECT_TRUE(sums.logs("Sums.roots(I)D -> Eligible(stream at Sums.java:8, IntStream.range.mapToDouble.sum)"));
  EXPECT_TRUE(sums.logs("Sums.tickets(I)I -> Rejected(Invoke) Sums.java:25")) << sums.outcome.err;
}

TEST(StreamOptions, StatsNameTheLineOfTheStream) {
  const StreamRun sums({"--gpu", "--gpu-stats", "--gpu-min-work", "0"}, "10");
  EXPECT_TRUE(sums.logs("Sums.roots at Sums.java:8\n")) << sums.outcome.err;
}

TEST(StreamOptions, VerifyComparesTheirKernels) {
  const StreamRun sums({"--gpu", "--gpu-verify", "--gpu-min-work", "0"}, "10000");
  EXPECT_EQ(sums.outcome.out, StreamRun({}, "10000").outcome.out);
  EXPECT_EQ(sums.runs.size(), kEachStreamOnce.size() + 1);
  EXPECT_TRUE(sums.logs("kernel runs agreed with the CPU")) << sums.outcome.err;
}

TEST(StreamOptions, ExplainJudgesTheirLambdas) {
  const Outcome explained = run({{launcher(), "--gpu-explain", classes("stream-options") + "/Sums.class"}});
  for (const char* text : {"Parallel streams admitted: 4 of 6", "AtomicInteger.incrementAndGet", "captured value 1"}) {
    EXPECT_NE(explained.out.find(text), std::string::npos) << text << " is not in\n" << explained.out;
  }
}

TEST(StreamOptions, UnlessForcedAStreamLeavesClassInitialisationToThePool) {
  const Outcome outcome = run({.args = {launcher(), "--gpu", "-cp", classes("stream-options"), "FirstUse"},
                               .env = {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}}});
  EXPECT_EQ(outcome.out, "2\n") << outcome.describe();
}

TEST(LongStreams, RunInSlicesBeyondTheRangeOfAnInt) {
  const StreamRun sums({"--gpu"}, "long");
  EXPECT_EQ(sums.outcome.out, "1250000000\n");
  EXPECT_EQ(sums.runs, (std::map<std::string, int>{{"fourths", 1}}));
}

}  // namespace
}  // namespace craton::harness
