// craton.gpu, through the programs in java/ and the examples.

#include "tests/harness/text.hpp"
#include "tests/offload/execution.hpp"

namespace craton::offload {
namespace {

constexpr int kArrayBytes = 8192 * 4;

// The programs check their own results. No test passes --gpu unless it says so.
Execution run_suite(std::string_view suite, const Words& program, Setting setting) {
  Words arguments = {"-cp", harness::classes(suite)};
  arguments.insert(arguments.end(), program.begin(), program.end());
  return {arguments, std::move(setting)};
}

Execution scenario(const std::string& name, Setting setting = {.options = {}}) {
  return run_suite("async", {"Streams", name}, std::move(setting));
}

Setting on_simulator(harness::Environment env = {}) {
  return {.options = {}, .env = std::move(env), .driver = harness::simulator()};
}

Setting without_driver() { return {.options = {}, .driver = kNoDriver}; }

TEST(Async, OffloadsWhatIsSubmittedAndNothingElse) {
  const Execution run = scenario("lambdas");
  for (const char* method : {"squares", "sum", "distances"}) EXPECT_EQ(run.launches(method), 1) << method;
  EXPECT_EQ(run.method("distances").at("verdict"), "Eligible");
  EXPECT_EQ(run.launches("negate"), 0);
  EXPECT_TRUE(run.method("excluded").is_null());
  int launches = 0;
  for (const json& method : run.report.at("methods")) launches += method.at("gpu_launches").get<int>();
  EXPECT_EQ(launches, 4) << "with the loop in the lambda itself";
  EXPECT_EQ(run.outcome.err, "");
}

TEST(Async, WorksBesideTransparentOffload) {
  const Execution run = scenario("lambdas", {});
  EXPECT_EQ(run.launches("sum"), 2);
  EXPECT_EQ(run.launches("squares"), 1) << "the strict rules keep the main thread's call";
  EXPECT_EQ(run.launches("negate"), 1);
}

TEST(Async, KeepsChainedResultsOnTheDevice) {
  const Execution run = scenario("chain");
  EXPECT_EQ(run.launches("add") + run.launches("negate") + run.launches("squares"), 5);
  EXPECT_EQ(run.report.at("bytes_to_device"), kArrayBytes);
  EXPECT_EQ(run.report.at("bytes_to_host"), kArrayBytes);
}

TEST(Async, KeepsTheSmallestArraysToo) {
  const Execution run = scenario("tinyArrays");
  EXPECT_EQ(run.launches("step"), 20);
  EXPECT_EQ(run.report.at("bytes_to_device"), 10 * 32 * 4);
  EXPECT_EQ(run.report.at("bytes_to_host"), 10 * 32 * 4);
}

TEST(Async, GivesAKernelsExceptionAsTheCause) {
  const Execution run = scenario("exceptions");
  EXPECT_EQ(run.launches("gather"), 1);
  EXPECT_EQ(run.method("gather").at("deopts"), 1);
  EXPECT_EQ(run.launches("add"), 1);
}

TEST(Async, SpreadsAClassOverItsStreams) { EXPECT_EQ(scenario("spread").launches("meet"), 6); }

TEST(Async, OrdersStreamsThatShareArrays) { EXPECT_EQ(scenario("ordering").launches("step"), 120); }

TEST(Async, LetsStreamsWaitSideBySide) {
  const Execution run = scenario("contention");
  EXPECT_EQ(run.launches("gather"), 48);
  EXPECT_EQ(run.method("gather").at("deopts"), 4);
  EXPECT_EQ(run.launches("sum"), 48);
}

TEST(Async, KeepsItsContract) {
  const Execution run = run_suite("async", {"Contract"}, {.options = {"-Xmx256m"}});
  EXPECT_EQ(run.launches("negate"), 3);
  EXPECT_EQ(run.outcome.err, "");
}

TEST(Async, RunsOnTheCpuWithNoDevice) {
  const Execution run = scenario("lambdas", without_driver());
  EXPECT_EQ(run.launches("sum"), 0);
  EXPECT_EQ(run.lines(kWarning).size(), 1);
  run_suite("async", {"-Xmx256m", "Contract"}, without_driver());
  const std::string class_path = harness::classes("async") + ":" + harness::api_jar();
  const harness::Outcome elsewhere =
      harness::run({{harness::jdk_tool("java"), "-Xmx256m", "-cp", class_path, "Contract"}});
  EXPECT_TRUE(elsewhere.ok()) << elsewhere.describe();
}

TEST(Async, NeedsNoOptionAtAll) {
  const harness::Outcome run =
      harness::run({{harness::launcher(), "-cp", harness::classes("async"), "Streams", "chain"},
                    {{"CRATONVM_CUDA_DRIVER", harness::test_driver()}}});
  EXPECT_TRUE(run.ok() && run.err.empty()) << run.describe();
}

// The device has room for all the arrays, so nothing but their death frees them.
TEST(SimulatedAsync, KeepsMemoryFlatOverAHundredThousandForgottenSubmits) {
  const Execution run = scenario("forgotten", {.options = {"-Xmx16m"}, .driver = harness::simulator()});
  EXPECT_EQ(run.launches("add"), 100'000);
  EXPECT_LT(run.simulator.at("peak_bytes"), 16 << 20);
}

TEST(SimulatedAsync, RunsOneStreamWhileAnotherIsPendingAndSubmitsWithoutTheDriver) {
  EXPECT_EQ(scenario("overlap", on_simulator()).launches("negate"), 2);
}

TEST(SimulatedAsync, KeepsArraysOnEachOfTwoDevices) {
  EXPECT_EQ(scenario("twoDevices", on_simulator({{"CUDA_SIM_DEVICE", "sm_90,sm_75"}})).launches("add"), 8);
}

TEST(SimulatedAsync, ReplaysEveryStreamAfterAFailure) {
  const std::pair<const char*, const char*> failures[] = {
      {"chain", "cuMemcpyDtoHAsync:1:700"},    {"ordering", "cuLaunchKernel:70:719"},
      {"ordering", "cuStreamWaitEvent:30:1"},  {"lambdas", "cuStreamCreate:4:719"},
      {"contention", "cuLaunchKernel:40:719"}, {"contention", "cuStreamSynchronize:30:1"}};
  for (const auto& [name, failure] : failures) {
    SCOPED_TRACE(failure);
    const Execution run = scenario(name, on_simulator({{"CUDA_SIM_FAIL", failure}, {"CUDA_SIM_PTXAS", "off"}}));
    EXPECT_FALSE(run.lines(kWarning).empty());
  }
}

TEST(Examples, PipelineDrawsItsTimeline) {
  const harness::TempDir folder;
  const Execution run = run_suite("pipeline", {"Pipeline", folder / "timeline.svg", "4", "256"}, {.options = {}});
  EXPECT_EQ(run.launches("filter"), 1 + 2 * 4);
  EXPECT_TRUE(harness::contains(run.outcome.out, "the results agree")) << run.outcome.out;
  EXPECT_TRUE(harness::read_file(folder / "timeline.svg").ends_with("</svg>\n"));
}

TEST(Examples, RenderGivesTheSamePictureWithAndWithoutADevice) {
  const harness::TempDir folder;
  EXPECT_EQ(run_suite("render", {"Render", folder / "gpu.png", "64"}, {.options = {}}).launches("shade"), 4);
  run_suite("render", {"Render", folder / "cpu.png", "64"}, without_driver());
  EXPECT_TRUE(harness::read_file(folder / "gpu.png").starts_with("\x89PNG"));
  EXPECT_EQ(harness::read_file(folder / "gpu.png"), harness::read_file(folder / "cpu.png"));
}

}  // namespace
}  // namespace craton::offload
